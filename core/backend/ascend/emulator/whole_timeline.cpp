#include "core/backend/ascend/emulator/whole_timeline.h"

#include <cmath>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/diagnosis.h"

namespace evokernel_emu {
namespace {

constexpr double kFirstFinest = 32;
constexpr double kCoarsest = 1e12;

/// So that a line stays within what the runner sends.
constexpr std::size_t kSpansInLine = 30;

}  // namespace

void WholeTimeline::add(const Span& span, std::size_t cause) {
    const auto& running = core();
    append(launches_.back()[{running.is_cube, running.seat, span.pipe, cause}],
           {span.start, span.end, span.end - span.start, span.site});
    if (count_ > most_) coarsen();
}

/// A merged span has the line of its longer half.
void WholeTimeline::append(std::vector<Piece>& pieces, const Piece& piece) {
    if (pieces.empty() || piece.end - pieces.back().start >= finest_) {
        pieces.push_back(piece);
        ++count_;
        return;
    }
    auto& last = pieces.back();
    last = {last.start, std::max(last.end, piece.end), last.filled + piece.filled,
            piece.filled > last.filled ? piece.site : last.site};
}

void WholeTimeline::coarsen() {
    while (count_ > most_ / 2 && finest_ < kCoarsest) {
        finest_ = std::max(kFirstFinest, 2 * finest_);
        count_ = 0;
        for (auto& lanes : launches_) {
            for (auto& [lane, pieces] : lanes) {
                for (const auto& piece : std::exchange(pieces, {})) append(pieces, piece);
            }
        }
    }
    most_ = std::max(most_, 2 * count_);
}

void WholeTimeline::report_launch(std::size_t launch, double zero_us, double us_per_cycle) const {
    for (const auto& [lane, pieces] : launches_.at(launch)) {
        const auto& names = kPipeNames[lane.is_cube ? 1 : 0];
        for (std::size_t first = 0; first < pieces.size(); first += kSpansInLine) {
            std::ostringstream spans;
            spans.precision(10);
            for (auto i = first; i < std::min(first + kSpansInLine, pieces.size()); ++i) {
                const auto& [start, end, filled, site] = pieces[i];
                spans << zero_us + start * us_per_cycle << ' ' << zero_us + end * us_per_cycle << ' '
                      << (end > start ? std::min(std::round(100 * filled / (end - start)) / 100, 1.0) : 1)
                      << ' ' << number_of(site) << ' ';
            }
            report("spans", text_of(lane.is_cube ? "cube core " : "core ", lane.core),
                   names[index_of(lane.pipe)], lane.cause == kBusy ? "" : names[lane.cause], spans.str());
        }
    }
}

}  // namespace evokernel_emu
