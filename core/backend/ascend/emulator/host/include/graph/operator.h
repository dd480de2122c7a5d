#pragma once

#include "graph/tensor.h"

namespace ge {

/// Only a graph's compiler runs the checks that take these, so here they are empty.
class TensorDesc {
public:
    Shape GetShape() const { return {}; }
    Shape GetOriginShape() const { return {}; }
    DataType GetDataType() const { return DT_UNDEFINED; }
    Format GetFormat() const { return FORMAT_ND; }
    Format GetOriginFormat() const { return FORMAT_ND; }
};

class Operator {
public:
    TensorDesc GetInputDesc(uint32_t /*index*/) const { return {}; }
    TensorDesc GetOutputDesc(uint32_t /*index*/) const { return {}; }
    TensorDesc GetInputDescByName(const char* /*name*/) const { return {}; }
    TensorDesc GetOutputDescByName(const char* /*name*/) const { return {}; }
    size_t GetInputsSize() const { return 0; }
    size_t GetOutputsSize() const { return 0; }
    graphStatus GetName(AscendString& /*name*/) const { return GRAPH_FAILED; }
    template <class T>
    graphStatus GetAttr(const char* /*name*/, T& /*value*/) const {
        return GRAPH_FAILED;
    }
};

}  // namespace ge
