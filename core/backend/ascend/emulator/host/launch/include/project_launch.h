#pragma once

#include "emu/runtime.h"

// What the generated `run` of an operator project calls: the work that the framework does round a kernel.
namespace evokernel_emu {

struct OperatorCall {
    uint32_t blocks;
    uint8_t* tensors[64];
    uint8_t* system_workspace;
    uint8_t* workspace;
    uint8_t* tiling;
    const uint8_t* tiling_data;
    uint32_t tiling_bytes;
};

/// At the start of each block.
void begin_operator(const OperatorCall& call);

enum class Element {
    float32,
    float64,
    float16,
    bfloat16,
    int64,
    int32,
    int16,
    int8,
    uint8,
    uint16,
    uint32,
    uint64,
    boolean
};

struct TensorView {
    uint8_t* data;
    Element element;
    int rank;
    int64_t shape[16];
    int64_t strides[16];
};

/// A copy by PyTorch between views of one shape, which converts the type. It takes the time of its traffic,
/// unless it `is_free`: on a device the data would be in place already.
struct FrameworkCopy {
    TensorView to;
    TensorView from;
    bool is_free;
    bool is_constant;  ///< `from` is in the library, and not in global memory
};

void carry_out(const FrameworkCopy& copy);

/// Inline, since the emulator traces each of its calls back to the candidate's library.
inline void enqueue_copy(const FrameworkCopy& copy) {
    const auto kernel = [](const void* bound) { carry_out(*static_cast<const FrameworkCopy*>(bound)); };
    enqueue_launch(1, kernel, &copy, sizeof copy);
}

/// Puts `data` in a dense tensor. For a fill, `data` is one element.
inline void enqueue_constant(const TensorView& to, const uint8_t* data, bool is_fill) {
    enqueue_copy(
        {to, {const_cast<uint8_t*>(data), to.element, 1, {to.shape[0]}, {is_fill ? 0 : 1}}, !is_fill, true});
}

/// Puts a tensor list's table at `place`. `kList` keeps each table apart until it is copied.
template <int kList, size_t kCount>
uint8_t* enqueue_table(uint8_t* place, const uint64_t (&words)[kCount]) {
    static uint64_t table[kCount];
    __builtin_memcpy(table, words, sizeof table);
    enqueue_constant({place, Element::uint64, 1, {kCount}, {1}}, reinterpret_cast<uint8_t*>(table), false);
    return place;
}

}  // namespace evokernel_emu
