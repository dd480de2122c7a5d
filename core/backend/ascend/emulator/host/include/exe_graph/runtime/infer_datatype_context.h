#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"

namespace gert {

class InferDataTypeContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    ge::DataType GetInputDataType(size_t index) const { return type_of(GetInputDesc(index)); }
    ge::DataType GetOptionalInputDataType(size_t ir_index) const {
        return GetDynamicInputDataType(ir_index, 0);
    }
    ge::DataType GetRequiredInputDataType(size_t ir_index) const {
        return GetDynamicInputDataType(ir_index, 0);
    }
    ge::DataType GetDynamicInputDataType(size_t ir_index, size_t relative_index) const {
        return GetInputDataType(evokernel_index(ir_index, relative_index));
    }
    ge::DataType GetOutputDataType(size_t index) const { return type_of(GetOutputDesc(index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType datatype) {
        auto* tensor = evokernel_call.outputs.find(index);
        if (tensor == nullptr) return ge::GRAPH_FAILED;
        tensor->evokernel_description.evokernel_type = datatype;
        return ge::GRAPH_SUCCESS;
    }

private:
    static ge::DataType type_of(const CompileTimeTensorDesc* tensor) {
        return tensor == nullptr ? ge::DT_UNDEFINED : tensor->GetDataType();
    }
};

}  // namespace gert
