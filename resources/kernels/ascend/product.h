#pragma once

#include "ascend/fractals.h"

// The cube takes a block of a product's results through all of their depth: a slab at a time into L1, and a
// step at a time into L0. Every memory has two buffers, so that each pipe works while the next one does.

// L0C has room for two bases. A larger block is cut in two, so that one half leaves while the other ends.
template <int32_t kRows, int32_t kColumns, int32_t kSlabLength> struct Block {
    static constexpr int32_t kSlab = kSlabLength, kMostSums = 16384;
    static constexpr bool kIsCut = kRows * kColumns > kMostSums, kCutsRows = kRows >= kColumns;
    static constexpr int32_t kBaseRows = kIsCut && kCutsRows ? kRows / 2 : kRows;
    static constexpr int32_t kBaseColumns = kIsCut && !kCutsRows ? kColumns / 2 : kColumns;
    static constexpr int32_t kLongestSide = padded_to(kCutsRows ? kRows : kColumns, 32);
    static constexpr int32_t kLongestBase =
        padded_to(kBaseRows > kBaseColumns ? kBaseRows : kBaseColumns, 32);
    static_assert(kRows * kColumns <= 2 * kMostSums && kBaseRows % 16 == 0 && kBaseColumns % 16 == 0);

    int32_t rows, columns;

    __aicore__ inline Block(int64_t rows_left, int64_t columns_left)
        : rows(least(kRows, rows_left)), columns(least(kColumns, columns_left)) {}
    __aicore__ inline int32_t bases() const { return rows > kBaseRows || columns > kBaseColumns ? 2 : 1; }
    INLINE int32_t first_row(int32_t base) { return kCutsRows ? base * kBaseRows : 0; }
    INLINE int32_t first_column(int32_t base) { return kCutsRows ? 0 : base * kBaseColumns; }
    __aicore__ inline int32_t rows_of(int32_t base) const { return least(kBaseRows, rows - first_row(base)); }
    __aicore__ inline int32_t columns_of(int32_t base) const {
        return least(kBaseColumns, columns - first_column(base));
    }
};

template <HardEvent kEvent> INLINE void pass_on(int32_t id) {
    SetFlag<kEvent>(id);
    WaitFlag<kEvent>(id);
}

// Two buffers that one pipe fills in turn. Taking the next frees the last, once its reader gets this far.
template <class T, TPosition kPosition, HardEvent kFreed, int32_t kFirstId, int32_t kBytes>
struct Alternating {
    TBuf<kPosition> buffer;
    int32_t turn = 0;

    __aicore__ inline void open(TPipe& pipe) {
        pipe.InitBuffer(buffer, 2 * kBytes);
        SetFlag<kFreed>(kFirstId + 1);
    }
    __aicore__ inline LocalTensor<T> current() { return buffer.template Get<T>()[turn * kBytes / sizeof(T)]; }
    __aicore__ inline LocalTensor<T> next() {
        SetFlag<kFreed>(kFirstId + turn);
        turn ^= 1;
        WaitFlag<kFreed>(kFirstId + turn);
        return current();
    }
    __aicore__ inline void close() { WaitFlag<kFreed>(kFirstId + (turn ^ 1)); }
};

template <class T, class Sum = float> class Cube {
public:
    __aicore__ inline explicit Cube(TPipe& pipe) {
        left_slabs_.open(pipe), right_slabs_.open(pipe), left_steps_.open(pipe), right_steps_.open(pipe);
        pipe.InitBuffer(sums_, 2 * kSumBytes);
        for (int32_t id = 0; id < 2; ++id) SetFlag<HardEvent::FIX_M>(id);
    }
    __aicore__ inline void finish() {
        left_slabs_.close(), right_slabs_.close(), left_steps_.close(), right_steps_.close();
        for (int32_t id = 0; id < 2; ++id) WaitFlag<HardEvent::FIX_M>(id);
    }

    // Adds a product to the block's sums. With `has_left`, that operand is still in L1 from the last call.
    template <class Shape, class Left, class Right>
    __aicore__ inline void add(const Shape& block, const Left& left, const Right& right, int64_t depth,
                               bool is_first = true, bool is_last = true, bool has_left = false) {
        static_assert(Shape::kSlab % 32 == 0 && Shape::kSlab * Shape::kLongestSide * sizeof(T) <= kSlabBytes);
        constexpr int32_t kUnit = sizeof(T) == 1 ? 32 : 16;
        constexpr int32_t kStep = kStepBytes / sizeof(T) / Shape::kLongestBase / kUnit * kUnit;
        for (int64_t done = 0; done < depth; done += Shape::kSlab) {
            const int32_t length = least(Shape::kSlab, depth - done);
            const Slab<T, Left::kIsAlongDepth> a(has_left ? left_slabs_.current() : left_slabs_.next(),
                                                 block.rows, length);
            if (!has_left) a.fill(left.from(0, done), block.rows, length);
            const Slab<T, Right::kIsAlongDepth> b(right_slabs_.next(), block.columns, length);
            b.fill(right.from(0, done), block.columns, length);
            pass_on<HardEvent::MTE2_MTE1>(right_slabs_.turn);
            for (int32_t start = 0; start < length; start += kStep) {
                multiply_step(block, a, b, start, least(kStep, length - start), is_first && done + start == 0,
                              is_last && done + length == depth && start + kStep >= length);
            }
        }
    }

    template <class Shape, class Result>
    __aicore__ inline void store(const Shape& block, const GlobalTensor<Result>& to, int64_t pitch) {
        for (int32_t base = 0; base < block.bases(); ++base, first_sums_ ^= 1) {
            const int32_t rows = block.rows_of(base);
            FixpipeParamsV220 how(block.columns_of(base), rows, padded_to(rows, 16), pitch, false);
            if constexpr (sizeof(Result) == 2)
                how.quantPre = IsSameType<Result, half>::value ? F322F16 : F322BF16;
            WaitFlag<HardEvent::M_FIX>(first_sums_);
            Fixpipe(to[block.first_row(base) * pitch + block.first_column(base)], sums(first_sums_), how);
            SetFlag<HardEvent::FIX_M>(first_sums_);
        }
    }

    // A row of blocks.
    template <class Shape, class Left, class Right>
    __aicore__ inline void multiply(const GlobalTensor<float>& to, int64_t pitch, const Left& left,
                                    const Right& right, int32_t rows, int32_t columns, int32_t depth) {
        for (int32_t column = 0; column < columns;) {
            const Shape block(rows, columns - column);
            add(block, left, right.from(column, 0), depth, true, true, column > 0 && depth <= Shape::kSlab);
            store(block, to[column], pitch);
            column += block.columns;
        }
    }

private:
    static constexpr int32_t kSlabBytes = 128 * 1024, kStepBytes = 32 * 1024, kSumBytes = 64 * 1024;

    __aicore__ inline LocalTensor<Sum> sums(int32_t id) {
        return sums_.template Get<Sum>()[id * kSumBytes / 4];
    }

    template <class Shape, bool kLeftAlong, class Right>
    __aicore__ inline void multiply_step(const Shape& block, const Slab<T, kLeftAlong>& left,
                                         const Right& right, int32_t start, int32_t depth, bool is_first,
                                         bool is_last) {
        for (int32_t base = 0; base < block.bases(); ++base) {
            const int32_t rows = block.rows_of(base), columns = block.columns_of(base),
                          id = first_sums_ ^ base;
            if (base == 0 || Shape::kCutsRows)
                left.template load<true>(left_steps_.next(), block.first_row(base), rows, start, depth);
            if (base == 0 || !Shape::kCutsRows)
                right.template load<false>(right_steps_.next(), block.first_column(base), columns, start,
                                           depth);
            pass_on<HardEvent::MTE1_M>(products_++ % 4);
            if (is_first) WaitFlag<HardEvent::FIX_M>(id);
            // A single row would be taken as a vector, which lies otherwise.
            MmadParams how(padded_to(rows, 16), columns, depth, 0, false, is_first);
            how.kDirectionAlign = sizeof(T) == 4 && !kLeftAlong;
            Mmad(sums(id), left_steps_.current(), right_steps_.current(), how);
            if (pieces_of(rows, 16) * pieces_of(columns, 16) < 10) PipeBarrier<PIPE_M>();
            if (is_last) SetFlag<HardEvent::M_FIX>(id);
        }
    }

    Alternating<T, TPosition::A1, HardEvent::MTE1_MTE2, 0, kSlabBytes> left_slabs_;
    Alternating<T, TPosition::B1, HardEvent::MTE1_MTE2, 2, kSlabBytes> right_slabs_;
    // TPipe keeps the first three of these events.
    Alternating<T, TPosition::A2, HardEvent::M_MTE1, 3, kStepBytes> left_steps_;
    Alternating<T, TPosition::B2, HardEvent::M_MTE1, 5, kStepBytes> right_steps_;
    TBuf<TPosition::CO1> sums_;
    int32_t first_sums_ = 0;
    uint32_t products_ = 0;
};
