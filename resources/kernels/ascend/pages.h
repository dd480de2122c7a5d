#pragma once

#include "ascend/fractals.h"
#include "math/places.h"

struct Paging {
    int64_t length, apart, count;  // of the pages
    int64_t step;                  // between two entries of their table
};

// An operand whose lines lie in pages, which a table names. `start` counts as if they were gathered.
template <class Plain, class Index> struct Paged {
    static constexpr bool kIsAlongDepth = Plain::kIsAlongDepth;
    Plain pages;
    GlobalTensor<Index> table;
    Paging paging;
    int64_t start, pitch;

    __aicore__ inline Paged from(int64_t side, int64_t depth) const {
        return Paged{pages, table, paging,
                     start + (kIsAlongDepth ? side * pitch + depth : depth * pitch + side), pitch};
    }
    __aicore__ inline auto line(int64_t number) const {
        const int64_t place = start + number * pitch;
        const int64_t page = int64_t(table.GetValue(place / paging.length * paging.step));
        return pages.data[from_either_end(page, paging.count) * paging.apart + place % paging.length];
    }
    __aicore__ inline int64_t lines_with(int64_t number) const {
        return (paging.length - (start + number * pitch) % paging.length + pitch - 1) / pitch;
    }
};

template <class Plain, class Index>
INLINE Paged<Plain, Index> paged(const Plain& pages, const GlobalTensor<Index>& table, Paging paging,
                                       int64_t start) {
    return Paged<Plain, Index>{pages, table, paging, start, pages.pitch};
}
