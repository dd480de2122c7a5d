#pragma once

// How many terms there are in the piece that starts at `start`.
INLINE int64_t length_of_piece(int64_t start, int64_t piece, int64_t terms) {
    return terms % piece == 0 || start + piece < terms ? piece : terms - start;
}

// At least `length + offset`, as far as there are terms. If `length` is NaN, they all count.
INLINE int64_t unmasked_terms(float length, int64_t offset, int64_t terms) {
    if (!(length < 16777216.0f && length > -16777216.0f)) return terms;
    const int64_t whole = int64_t(length) + (float(int64_t(length)) < length ? 1 : 0) + offset;
    return whole < terms ? whole : terms;
}
