#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace evokernel_emu {

/// A mark for every byte of a tensor, 0 at first. Each page keeps one mark for as many bytes as the ranges
/// that it has been given allow, so whole tiles cost next to nothing and single bytes are still exact.
class Shadow {
public:
    using Mark = std::uint32_t;

    /// Calls `see(mark, first, end)` for each run of one mark from `oldest` on that meets the range.
    template <class See>
    void visit(std::uint64_t first, std::uint64_t end, Mark oldest, See see) const {
        end = std::min<std::uint64_t>(end, pages_.size() << kPageShift);
        for (; first < end; first = page_end(first)) {
            const auto& page = pages_[first >> kPageShift];
            if (page.newest < oldest) continue;
            const auto stop = std::min(end, page_end(first));
            const auto* cell = &page.cells[first % kPageBytes >> page.shift];
            const auto step = std::uint64_t{1} << page.shift;
            for (auto at = first; at < stop;) {
                const auto start = at;
                const Mark mark = *cell;
                for (at &= ~(step - 1); at < stop && *cell == mark; at += step) ++cell;
                if (mark >= oldest) see(mark, start, std::min(at, stop));
            }
        }
    }

    /// Gives `mark`, which is above 0, to the range, except where `stays` holds for the one that is there.
    template <class Stays>
    void put(std::uint64_t first, std::uint64_t end, Mark mark, Stays stays) {
        if (pages_.size() << kPageShift < end) pages_.resize(page_end(end - 1) >> kPageShift);
        for (; first < end; first = page_end(first)) {
            auto& page = pages_[first >> kPageShift];
            const auto from = first % kPageBytes;
            const auto to = from + std::min(end, page_end(first)) - first;
            if (page.cells.empty() || ((from | to) & ((1U << page.shift) - 1)) != 0) page.divide(from | to);
            page.newest = std::max(page.newest, mark);
            for (auto cell = from >> page.shift; cell < to >> page.shift; ++cell) {
                if (!stays(page.cells[cell])) page.cells[cell] = mark;
            }
        }
    }

private:
    static constexpr std::uint32_t kPageShift = 12;
    static constexpr std::uint64_t kPageBytes = 1 << kPageShift;

    struct Page {
        std::vector<Mark> cells;
        std::uint32_t shift = kPageShift;  ///< a cell stands for 2^shift bytes
        Mark newest = 0;

        /// Makes the cells small enough that `edge` falls between two.
        [[gnu::noinline]] void divide(std::uint64_t edge) {
            const auto finer = std::min(shift, static_cast<std::uint32_t>(std::countr_zero(edge)));
            std::vector<Mark> divided(kPageBytes >> finer);
            for (std::size_t i = 0; !cells.empty() && i < divided.size(); ++i)
                divided[i] = cells[i >> (shift - finer)];
            cells = std::move(divided);
            shift = finer;
        }
    };

    static std::uint64_t page_end(std::uint64_t at) { return (at | (kPageBytes - 1)) + 1; }

    std::vector<Page> pages_;
};

}  // namespace evokernel_emu
