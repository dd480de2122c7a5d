#include <algorithm>
#include <numeric>

#include "exe_graph/runtime/shape.h"
#include "graph/tensor.h"

namespace gert {

bool Shape::operator==(const Shape& rht) const {
    return dim_num_ == rht.dim_num_ && std::equal(dims_, dims_ + std::min(dim_num_, kMaxDimNum), rht.dims_);
}

int64_t Shape::GetShapeSize() const {
    int64_t size = 1;
    for (size_t axis = 0; axis < dim_num_; ++axis) {
        if (axis >= kMaxDimNum || __builtin_mul_overflow(size, dims_[axis], &size)) return kInvalidDimValue;
    }
    return size;
}

void Shape::SetDim(size_t idx, int64_t dim_value) {
    if (idx >= kMaxDimNum) return;
    dims_[idx] = dim_value;
    dim_num_ = std::max(dim_num_, idx + 1);
}

Shape& Shape::AppendDim(int64_t value) {
    SetDim(dim_num_, value);
    return *this;
}

}  // namespace gert

namespace ge {

Shape::Shape(const std::vector<int64_t>& dims) : dims_(dims) {}  // NOLINT(modernize-pass-by-value)
std::vector<int64_t> Shape::GetDims() const { return dims_; }

graphStatus Shape::SetDim(size_t idx, int64_t value) {
    if (idx >= dims_.size()) return GRAPH_FAILED;
    dims_[idx] = value;
    return GRAPH_SUCCESS;
}

int64_t Shape::GetShapeSize() const {
    if (std::ranges::any_of(dims_, [](int64_t size) { return size < 0; })) return UNKNOWN_DIM;
    return dims_.empty() ? 0 : std::accumulate(dims_.begin(), dims_.end(), int64_t{1}, std::multiplies{});
}

}  // namespace ge
