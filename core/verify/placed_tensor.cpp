#include "core/verify/placed_tensor.h"

#include <cstring>

#include "core/base/machine.h"
#include "core/base/mapped.h"
#include "core/domain/varying.h"

namespace evokernel {

std::optional<PlacedTensor> PlacedTensor::of(const GivenTensor& given, const Sizes& sizes,
                                             Bytes workspace) try {
    const auto values = [&](const std::vector<std::string>& formulas) {
        return mapped(formulas, [&](const auto& each) { return evaluate_formula(each, sizes); });
    };
    PlacedTensor tensor{{given.value, given.dtype, values(given.shape)}, values(given.strides), given.offset};
    if (tensor.strides.size() != tensor.spec.shape.size()) return std::nullopt;
    const auto width = static_cast<double>(element_bytes(given.dtype));
    auto first = static_cast<double>(given.offset);
    double end = first + width;
    double bytes = width;
    for (std::size_t axis = 0; axis < tensor.strides.size(); ++axis) {
        const auto extent = static_cast<double>(tensor.spec.shape[axis]);
        if (extent < 1) return std::nullopt;
        const double reach = (extent - 1) * static_cast<double>(tensor.strides[axis]) * width;
        (reach < 0 ? first : end) += reach;
        bytes *= extent;
    }
    const bool fits = first >= 0 && end <= static_cast<double>(workspace.size()) &&
                      bytes <= static_cast<double>(this_machine().memory_bytes);
    return fits ? std::optional(tensor) : std::nullopt;
} catch (const InputError&) {
    return std::nullopt;
}

std::vector<std::byte> PlacedTensor::dense_copy(Bytes workspace) const {
    const auto width = element_bytes(spec.dtype);
    std::vector<std::byte> copy(static_cast<std::size_t>(spec.bytes()));
    Shape index(strides.size());
    auto from = offset;
    for (std::int64_t to = 0; to < std::ssize(copy); to += width) {
        std::memcpy(copy.data() + to, workspace.data() + from, static_cast<std::size_t>(width));
        for (auto axis = index.size(); axis-- > 0; index[axis] = 0) {
            from += strides[axis] * width;
            if (++index[axis] < spec.shape[axis]) break;
            from -= index[axis] * strides[axis] * width;
        }
    }
    return copy;
}

}  // namespace evokernel
