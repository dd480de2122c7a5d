#pragma once

#include <cstddef>
#include <vector>

#include "graph/ascend_string.h"
#include "graph/types.h"

namespace ge {

/// The graph's shape, which the high-level tiling calls take. It does not convert to or from gert::Shape.
class Shape {
public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims);

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t idx) const { return idx < dims_.size() ? dims_[idx] : 0; }
    graphStatus SetDim(size_t idx, int64_t value);
    std::vector<int64_t> GetDims() const;
    int64_t GetShapeSize() const;

private:
    std::vector<int64_t> dims_;
};

}  // namespace ge
