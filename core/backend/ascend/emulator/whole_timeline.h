#pragma once

#include <map>

#include "core/backend/ascend/emulator/timeline.h"

namespace evokernel_emu {

/// Every launch's work and stalls on every core and pipe, in cycles. Past a limit, it merges short spans.
class WholeTimeline {
public:
    static constexpr std::size_t kBusy = kOtherCores + 1;

    bool is_wanted = false;

    void begin_launch() { launches_.emplace_back(); }

    /// For the running core. `cause` is what the pipe waited for, or else kBusy.
    void add(const Span& span, std::size_t cause);

    /// A launch's cycle `c` is at `zero_us + c * us_per_cycle`.
    void report_launch(std::size_t launch, double zero_us, double us_per_cycle) const;

    void clear() { *this = {}; }

private:
    struct Piece {
        double start;
        double end;
        double filled;
        Site site;
    };

    struct Lane {
        bool is_cube;
        std::int64_t core;
        Pipe pipe;
        std::size_t cause;

        auto operator<=>(const Lane&) const = default;
    };

    void append(std::vector<Piece>& pieces, const Piece& piece);
    void coarsen();

    std::vector<std::map<Lane, std::vector<Piece>>> launches_;
    std::size_t count_ = 0;
    std::size_t most_ = 250000;
    double finest_ = 0;  ///< spans that together last less are merged
};

[[gnu::visibility("hidden")]] inline WholeTimeline whole_timeline;

}  // namespace evokernel_emu
