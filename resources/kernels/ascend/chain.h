#pragma once

#include "ascend/mixed.h"
#include "ascend/product.h"

// A chain is two products with a stream between them. For each piece of its rows' terms, the cube makes the
// first product, the vector cores make the second's left operand of that, the cube makes the second, and the
// vector cores add it up. Each kind of core begins a piece before it ends the last, so that both have work.
enum ChainFlag : uint16_t { kFirstIsMade, kLeftIsMade, kSecondIsMade };

INLINE int64_t lesser(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t greater(int64_t a, int64_t b) { return a < b ? b : a; }

struct Piece {
    int64_t batch = 0, first_row = 0, start = 0;
    int32_t rows = 0;  // none if there is no such piece
    int32_t length = 0, slot = 0;
    bool is_first = false, is_last = true;
};

template <int32_t kRows, int32_t kPiece> class ChainWalk {
public:
    Piece now, before;

    __aicore__ inline ChainWalk(int64_t batches, int64_t rows, int64_t terms, int64_t sharers)
        : batches_(batches), rows_(rows), terms_(terms), sharers_(sharers) {}

    __aicore__ inline bool advance() {
        before = now;
        now.slot ^= 1;
        now.is_first = before.is_last;
        if (now.is_first)
            take_rows();
        else
            move_to(now.start + now.length);
        return now.rows > 0 || before.rows > 0;
    }

    // Keeps new rows to the terms that matter, in pieces of about one length, and at least one.
    __aicore__ inline void want(int64_t begin, int64_t end) {
        constexpr int32_t kUnit = kPiece % 128 == 0 ? 128 : 16;
        begin = greater(lesser(begin, terms_ - 1), 0) / 16 * 16;
        end_ = lesser((greater(end, begin + 1) + 15) / 16 * 16, terms_);
        const int64_t count = (end_ - begin + kPiece - 1) / kPiece;
        stride_ = padded_to((end_ - begin + count - 1) / count, kUnit);
        move_to(begin);
    }

    // Of the slots, which lie one below the other.
    INLINE int64_t first_line(const Piece& piece) {
        return (2 * mixed_block() + piece.slot) * kRows;
    }

private:
    __aicore__ inline void move_to(int64_t start) {
        now.start = start;
        now.length = least(stride_, end_ - start);
        now.is_last = start + now.length == end_;
    }

    // Later rows come first, since a mask most often leaves them the most to do, and the blocks take them
    // back and forth. A band of as many matrices as there are blocks keeps its operands in L2.
    __aicore__ inline void take_rows() {
        const int64_t down = (rows_ + kRows - 1) / kRows;
        const int64_t item =
            turns_ * sharers_ + (turns_ % 2 == 0 ? mixed_block() : sharers_ - 1 - mixed_block());
        ++turns_;
        now.rows = 0;
        if (item >= batches_ * down) return;
        const int64_t first = item / (sharers_ * down) * sharers_, in_band = item - first * down;
        const int64_t width = lesser(sharers_, batches_ - first);
        now.batch = first + in_band % width;
        now.first_row = (down - 1 - in_band / width) * kRows;
        now.rows = least(kRows, rows_ - now.first_row);
        want(0, terms_);
    }

    int64_t batches_, rows_, terms_, sharers_;
    int64_t turns_ = 0, end_ = 0;
    int32_t stride_ = 0;
};
