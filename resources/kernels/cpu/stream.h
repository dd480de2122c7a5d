#pragma once

// Stores past the cache, which saves reading each line of the output before overwriting it.
INLINE void stream(float* to, Vec x, int lanes) {
    store(to, x, lanes);
}
INLINE void stream(float* to, Vec x, Whole) {
    if (reinterpret_cast<uintptr_t>(to) % sizeof(Vec) != 0) return store(to, x, kWhole);
#if defined(__clang__)
    __builtin_nontemporal_store(x, reinterpret_cast<Vec*>(to));
#elif defined(VECTOR_LANES) || !defined(__x86_64__)
    store(to, x, kWhole);
#elif defined(__AVX512F__)
    __builtin_ia32_movntps512(to, x);
#elif defined(__AVX__)
    __builtin_ia32_movntps256(to, x);
#else
    __builtin_ia32_movntps(to, x);
#endif
}

// Streamed stores are weakly ordered, so each thread that made any fences them.
[[maybe_unused]] static void finish_streaming(bool in_parallel) {
    if (!in_parallel) return __atomic_thread_fence(__ATOMIC_SEQ_CST);
#pragma omp parallel
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
