#pragma once

#include "cuda/lanes.h"

// The instructions of products that C++ cannot say.

template <class Layout> INLINE Layout& block_memory() {
    extern __shared__ __align__(1024) char block_bytes[];
    return *reinterpret_cast<Layout*>(block_bytes);
}
INLINE unsigned shared_address(const void* place) { return unsigned(__cvta_generic_to_shared(place)); }

// Starts to copy 4, 8 or 16 bytes to shared memory, or to put zeros there.
template <int Bytes> INLINE void copy_async(void* to, const void* from, bool is_wanted) {
#if __CUDA_ARCH__ >= 800
    if constexpr (Bytes == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
                     "r"(is_wanted ? 16 : 0));
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared_address(to)), "l"(from),
                     "n"(Bytes), "r"(is_wanted ? Bytes : 0));
#else
    using Words = Lanes<Bytes / 4, unsigned>;
    *static_cast<Words*>(to) = is_wanted ? *static_cast<const Words*>(from) : Words{};
#endif
}

// Copies end in batches. A thread waits for all but its Later last ones.
INLINE void end_batch() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}
template <int Later> INLINE void await_batches() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(Later) : "memory");
#endif
}

// Four matrices of 8 lines by 16 bytes. Each thread names one line, and gets four bytes of each matrix.
template <bool Turned> INLINE void load_matrices(unsigned (&to)[4], const void* line) {
    if constexpr (Turned)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(shared_address(line)));
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                     : "r"(shared_address(line)));
}

// A warp adds to 16 x 8 sums the products of 32 bytes of terms. Of a float, only TF32's bits count.
template <class T> INLINE void warp_multiply(float* sums, const unsigned* a, const unsigned* b) {
#define WARP_MULTIPLY(form)                                                                             \
    asm("mma.sync.aligned." form ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                    \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))
    if constexpr (sizeof(T) == 4)
        WARP_MULTIPLY("m16n8k8.row.col.f32.tf32.tf32");
    else if constexpr (kIsFloat16<T>)
        WARP_MULTIPLY("m16n8k16.row.col.f32.f16.f16");
    else
        WARP_MULTIPLY("m16n8k16.row.col.f32.bf16.bf16");
#undef WARP_MULTIPLY
}

template <class T> INLINE unsigned rounded_pair(float first, float second) {
    unsigned pair;
    if constexpr (kIsFloat16<T>)
        asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
    else
        asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(first), "f"(second));
    return pair;
}

// As `Maximising`, in one instruction.
struct QuicklyMaximising {
    static constexpr float kIdentity = -__builtin_inff();
    INLINE float combine(float a, float b) {
        asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
        return a;
    }
};

// A barrier for all the blocks of a cluster, and the same place in another one's shared memory.
INLINE void sync_cluster() {
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}
INLINE const float* of_block(int rank, const float* place) {
    asm("mapa.u64 %0, %0, %1;" : "+l"(place) : "r"(rank));
    return place;
}
