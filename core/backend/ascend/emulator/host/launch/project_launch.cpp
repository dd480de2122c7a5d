#include "project_launch.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "core/backend/ascend/emulator/global_memory.h"
#include "core/backend/ascend/emulator/operation.h"

namespace evokernel_emu {
namespace {

/// The device's own bfloat16_t refuses scalar conversions.
struct Brain {
    Brain() = default;
    explicit Brain(float value) : bits(round_to_bfloat16(value)) {}
    operator float() const { return widen_bfloat16(bits); }

    uint16_t bits;
};

template <class Use>
auto with_type(Element element, Use use) {
    switch (element) {
        case Element::float32: return use(float{});
        case Element::float64: return use(double{});
        case Element::float16: return use(Half{});
        case Element::bfloat16: return use(Brain{});
        case Element::int64: return use(int64_t{});
        case Element::int32: return use(int32_t{});
        case Element::int16: return use(int16_t{});
        case Element::int8: return use(int8_t{});
        case Element::uint8: return use(uint8_t{});
        case Element::uint16: return use(uint16_t{});
        case Element::uint32: return use(uint32_t{});
        case Element::uint64: return use(uint64_t{});
        case Element::boolean: break;
    }
    return use(bool{});
}

int64_t bytes_of(Element element) {
    return with_type(element, [](auto value) -> int64_t { return sizeof value; });
}

/// By way of the widest type of its kind, which holds it exactly.
void convert(uint8_t* to, Element to_type, const uint8_t* from, Element from_type) {
    const auto store = [&](auto wide) {
        with_type(to_type,
                  [&]<class To>(To /*type*/) { *reinterpret_cast<To*>(to) = static_cast<To>(wide); });
    };
    with_type(from_type, [&]<class From>(From /*type*/) {
        using Wide = std::conditional_t<std::is_integral_v<From>, int64_t, double>;
        store(
            static_cast<Wide>(*reinterpret_cast<const From*>(from)));  // NOLINT(bugprone-signed-char-misuse)
    });
}

struct Copier {
    const TensorView& to;
    const TensorView& from;
    int64_t to_bytes = bytes_of(to.element);
    int64_t from_bytes = bytes_of(from.element);

    void carry_out(int axis, uint8_t* target, const uint8_t* source) const {
        if (axis == to.rank) {
            if (to.element == from.element)
                std::memmove(target, source, static_cast<size_t>(to_bytes));
            else
                convert(target, to.element, source, from.element);
        } else if (axis == to.rank - 1 && to.element == from.element && to.strides[axis] == 1 &&
                   from.strides[axis] == 1) {
            std::memmove(target, source, static_cast<size_t>(to.shape[axis] * to_bytes));
        } else {
            for (int64_t i = 0; i < to.shape[axis]; ++i)
                carry_out(axis + 1, target + i * to.strides[axis] * to_bytes,
                          source + i * from.strides[axis] * from_bytes);
        }
    }
};

/// From its first element to the end of its last.
uint64_t extent_of(const TensorView& view) {
    int64_t last = 0;
    for (int axis = 0; axis < view.rank; ++axis) last += (view.shape[axis] - 1) * view.strides[axis];
    return static_cast<uint64_t>((last + 1) * bytes_of(view.element));
}

}  // namespace

void begin_operator(const OperatorCall& call) {
    std::memcpy(call.tiling, call.tiling_data, call.tiling_bytes);
    split_workspace(call.system_workspace);
}

void carry_out(const FrameworkCopy& copy) {
    const auto count =
        std::accumulate(copy.to.shape, copy.to.shape + copy.to.rank, int64_t{1}, std::multiplies{});
    if (count == 0) return;
    const Operation operation("copy_", Pipe::CopyOut);
    if (!copy.is_constant) operation.touch_global("src", copy.from.data, extent_of(copy.from), Touch::Read);
    operation.touch_global("self", copy.to.data, extent_of(copy.to), Touch::Write);
    const Copier copier{copy.to, copy.from};
    const auto read = std::min(count * copier.from_bytes, static_cast<int64_t>(extent_of(copy.from)));
    operation.charge(0, copy.is_free ? 0 : static_cast<double>(read + count * copier.to_bytes));
    if (global_memory.holds_data) copier.carry_out(0, copy.to.data, copy.from.data);
}

}  // namespace evokernel_emu
