#include "core/domain/tensor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

namespace evokernel {

std::int64_t element_bytes(DType type) {
    switch (type) {
        case DType::Float64:
        case DType::Int64: return 8;
        case DType::Float32:
        case DType::Int32: return 4;
        case DType::Float16:
        case DType::BFloat16:
        case DType::Int16: return 2;
        default: return 1;
    }
}

bool is_floating(DType type) { return type <= DType::BFloat16; }

std::int64_t element_count(const Shape& shape) {
    return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

Shape dense_strides(const Shape& shape) {
    Shape strides(shape.size());
    std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::int64_t{1}, std::multiplies{});
    return strides;
}

std::string format_shape(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::vector<std::string> identifiers_of(const std::vector<TensorSpec>& tensors) {
    std::vector<std::string> names;
    for (const auto& tensor : tensors) {
        auto name = identifier_from(tensor.name);
        while (std::ranges::find(names, name) != names.end()) name += std::to_string(names.size());
        names.push_back(std::move(name));
    }
    return names;
}

}  // namespace evokernel
