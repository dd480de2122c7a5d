#pragma once

#include <cuda.h>

#include "cuda/machine/warps.h"

// Hopper's own instructions: barriers in shared memory, bulk copies, and products by four warps together.

// A phase ends when so many have arrived, and the bytes that they announced have come.
struct alignas(8) Barrier {
    uint64_t state;

    __device__ void set_up(int arrivals) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(this)), "r"(arrivals)
                     : "memory");
    }
    __device__ void arrive() {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
    }
    __device__ void announce(int bytes) {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
                     "r"(bytes)
                     : "memory");
    }
    __device__ void await(unsigned parity) {
        asm volatile(
            "{ .reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1; @!over bra "
            "again; }" ::"r"(shared_address(this)),
            "r"(parity)
            : "memory");
    }
};

// Lets bulk copies see the barriers that this thread has set up.
INLINE void publish_barriers() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Five axes of 16-bit elements, of which the first is contiguous. A box is 64 x `box_lines` of the first two.
using TensorMap = CUtensorMap;
static TensorMap map_of(const void* start, const uint64_t (&extents)[5], const uint64_t (&byte_strides)[4],
                        unsigned box_lines) {
    TensorMap map{};
    const unsigned box[5] = {64, box_lines, 1, 1, 1}, steps[5] = {1, 1, 1, 1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 5, const_cast<void*>(start), extents,
                           byte_strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                           CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                           CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

INLINE void prefetch_map(const TensorMap& map) { asm volatile("prefetch.tensormap [%0];" ::"l"(&map)); }

// What lies outside the tensor arrives as zeros.
INLINE void copy_box(void* to, const TensorMap& map, const int (&at)[5], Barrier& arrived) {
    asm volatile(
        "cp.async.bulk.tensor.5d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%1, {%3, %4, %5, %6, %7}], [%2];" ::"r"(shared_address(to)),
        "l"(&map), "r"(shared_address(&arrived)), "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]), "r"(at[4])
        : "memory");
}

template <int Count> INLINE void give_up_registers() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count> INLINE void take_registers() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

// Products run in batches, behind the threads' backs. `pin` keeps the compiler from moving a use of their
// registers across the start or the end of one.
template <int Count> INLINE void pin(float (&values)[Count]) {
#pragma unroll
    for (float& value : values) asm volatile("" : "+f"(value)::"memory");
}
template <int Count> INLINE void pin(unsigned (&values)[Count]) {
#pragma unroll
    for (unsigned& value : values) asm volatile("" : "+r"(value)::"memory");
}
INLINE void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
INLINE void end_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int Later> INLINE void await_products() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Later) : "memory");
}

// clang-format off
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32 SUMS_16(0), SUMS_16(16)
#define SUMS_64 SUMS_32, SUMS_16(32), SUMS_16(48)
#define SUMS_128 SUMS_64, SUMS_16(64), SUMS_16(80), SUMS_16(96), SUMS_16(112)
#define NAMES_32 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15" \
    ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define NAMES_64 NAMES_32 ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47" \
    ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define NAMES_128 NAMES_64 ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79" \
    ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95" \
    ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111" \
    ", %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
#define GROUP_MULTIPLY(shape, names, rest, ...) \
    if constexpr (kIsFloat16<T>) \
        asm volatile("wgmma.mma_async.sync.aligned." shape ".f32.f16.f16 {" names "}, " rest ";" : __VA_ARGS__); \
    else \
        asm volatile("wgmma.mma_async.sync.aligned." shape ".f32.bf16.bf16 {" names "}, " rest ";" : __VA_ARGS__)
#define FROM_SHARED "l"(left), "l"(right), "n"(int(LeftTurned)), "n"(int(RightTurned))
#define FROM_REGISTERS "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "l"(right), "n"(int(RightTurned))

// Adds 16 terms to 64 x (2 * Count) sums. An operand that is Turned is contiguous along its lines.
template <class T, bool LeftTurned, bool RightTurned, int Count>
INLINE void group_multiply(float (&sums)[Count], uint64_t left, uint64_t right) {
    if constexpr (Count == 32) {
        GROUP_MULTIPLY("m64n64k16", NAMES_32, "%32, %33, 1, 1, 1, %34, %35", SUMS_32 : FROM_SHARED);
    } else if constexpr (Count == 64) {
        GROUP_MULTIPLY("m64n128k16", NAMES_64, "%64, %65, 1, 1, 1, %66, %67", SUMS_64 : FROM_SHARED);
    } else {
        GROUP_MULTIPLY("m64n256k16", NAMES_128, "%128, %129, 1, 1, 1, %130, %131", SUMS_128 : FROM_SHARED);
    }
}
template <class T, bool RightTurned, int Count>
INLINE void group_multiply_held(float (&sums)[Count], const unsigned* left, uint64_t right) {
    if constexpr (Count == 32) {
        GROUP_MULTIPLY("m64n64k16", NAMES_32, "{%32, %33, %34, %35}, %36, 1, 1, 1, %37", SUMS_32 : FROM_REGISTERS);
    } else {
        GROUP_MULTIPLY("m64n128k16", NAMES_64, "{%64, %65, %66, %67}, %68, 1, 1, 1, %69", SUMS_64 : FROM_REGISTERS);
    }
}
// clang-format on
