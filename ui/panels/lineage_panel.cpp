#include "core/domain/verdict_text.h"
#include "ui/panels/panels.h"
#include "ui/widgets/graph_view.h"

namespace evokernel::ui {
namespace {

void draw_lineage(GraphView& view, Session& session) {
    const auto* record = session.selection.problem();
    if (record == nullptr || record->attempts.empty())
        return view.draw({}, {},
                         "Each attempt appears here, to the right of the kernel that it started from.");
    const int problem = session.selection.place().problem;
    std::vector<GraphView::Node> nodes;
    std::vector<GraphView::Edge> edges;
    std::vector<int> leaves(record->attempts.size());
    std::vector<int> parents;
    for (const auto& attempt : record->attempts) {
        const Place place{problem, attempt.number - 1};
        const auto& latency = attempt.verdict.latency;
        const int parent = parents.emplace_back(session.find(attempt.parent).value_or(Place{}).attempt);
        const bool is_best = place == session.best_of(problem);
        nodes.push_back(
            {.column = parent < 0 ? 0 : nodes[parent].column + 1,
             .label = qformat("{}{}: {}",
                              is_best             ? "★"
                              : attempt.by_hand() ? "✎"
                                                  : "#",
                              attempt.number,
                              !latency ? "✗"
                              : latency->is_disturbed
                                  ? "not timed"
                                  : format_duration(session.selection.microseconds_of(*latency))),
             .tip = qformat("{}\n{}", attempt.candidate.summary, describe_result(attempt.verdict)),
             .colour = !latency                        ? colours().bad
                       : attempt.verdict.is_new_best() ? colours().good
                                                       : colours().muted,
             .is_selected = place == session.selection.place(),
             .open = [&session, place] { session.selection.go_to(place); }});
        if (parent >= 0)
            edges.push_back({static_cast<std::size_t>(parent), nodes.size() - 1, attempt.redoes > 0});
    }
    // A parent comes before its children, so one pass back counts leaves, and one forward gives out rows.
    for (auto i = nodes.size(); i-- > 0;) {
        leaves[i] = std::max(leaves[i], 1);
        if (parents[i] >= 0) leaves[parents[i]] += leaves[i];
    }
    std::vector<int> next_row(nodes.size() + 1);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        auto& free_row = next_row[parents[i] + 1];
        next_row[i + 1] = nodes[i].row = std::exchange(free_row, free_row + leaves[i]);
    }
    const auto* best = record->best();
    view.draw(std::move(nodes), std::move(edges),
              best == nullptr
                  ? "No kernel is feasible yet."
                  : qformat("Times are {}. Green beat the best so far.",
                            trim(fmt::format("{} {}", name_of(best->verdict.latency->kind),
                                             session.selection.describe_sizes(*best->verdict.latency)))));
}

}  // namespace

QWidget* make_lineage_panel(Session& session) {
    auto* view = new GraphView("lineage");
    const auto stale = refresh_lazily(*view, [view, &session] { draw_lineage(*view, session); });
    session.on<Selected, SizeChosen, events::AttemptRecorded>(view, stale);
    return view;
}

}  // namespace evokernel::ui
