#include <QRegularExpression>

#include <cmath>
#include <span>

#include "core/domain/latencies.h"
#include "ui/panels/panels.h"
#include "ui/widgets/chart.h"

namespace evokernel::ui {
namespace {

using Style = Chart::Style;

/// Each mark is an item of a scene, and thousands would hold the window up.
constexpr std::size_t kMostMarks = 200;

void draw_curve(Chart& chart, const Selection& selection) {
    const auto& record = *selection.problem();
    const int selected = selection.place().attempt;
    auto baseline = record.baseline;
    for (const auto& each : baseline ? record.baseline->by_size : std::vector<Baseline>()) {
        if (each.sizes == selection.sizes()) baseline = each;
    }
    QString title;
    Chart::Curve best{"best so far", Style::Line, colours().good};
    Chart::Curve rival{"PyTorch", Style::Dashes, colours().muted};
    Chart::Curve feasible{"feasible", Style::Dots, colours().accent};
    Chart::Curve by_hand{"hand edit", Style::Dots, colours().violet};
    Chart::Curve failed{"failed", Style::Squares, colours().bad};
    Chart::Curve ring{"", Style::Ring, colours().text};

    // With too many attempts, those around the selected one are shown.
    const auto count = record.attempts.size();
    const auto end = std::min(count, std::max(kMostMarks, selected < 0 ? count : selected + kMostMarks / 2));
    const auto begin = end - std::min(end, kMostMarks);
    double slowest = baseline ? baseline->fastest_us() : 0;
    std::optional<double> best_so_far;
    for (const auto& attempt : std::span(record.attempts).first(end)) {
        const auto& latency = attempt.verdict.latency;
        const double microseconds = latency ? selection.microseconds_of(*latency) : 0;
        if (latency)
            title = qformat("{}{}", name_of(latency->kind),
                            !latency->by_size.empty() && selection.sizes().empty() ? " mean" : "");
        const bool is_shown = std::cmp_greater(attempt.number, begin);
        if (is_shown && best_so_far) best.points.append(QPointF(attempt.number, *best_so_far));
        if (attempt.verdict.is_new_best() && attempt.verdict.settings.check == Check::Strict)
            best_so_far = microseconds_of(latency) ? std::optional(microseconds) : std::nullopt;
        if (!is_shown) continue;
        if (best_so_far) best.points.append(QPointF(attempt.number, *best_so_far));
        if (attempt.verdict.awaits_timing()) continue;
        (!latency            ? failed
         : attempt.by_hand() ? by_hand
                             : feasible)
            .points.append(QPointF(attempt.number, microseconds));
        slowest = std::max(slowest, microseconds);
    }
    for (auto& point : failed.points) point.setY(slowest > 0 ? 1.5 * slowest : 1);
    for (const auto& point : feasible.points + by_hand.points + failed.points) {
        if (std::lround(point.x()) == selected + 1) ring.points.append(point);
    }
    if (baseline) {
        const auto [name, microseconds] = baseline->fastest();
        rival.name = qformat("{} ({})", baseline->others.empty() ? "PyTorch" : "baseline", name);
        rival.points = {QPointF(static_cast<double>(begin) + 0.5, microseconds),
                        QPointF(static_cast<double>(end) + 0.5, microseconds)};
    }
    const auto label = [has_scale = slowest > 0](double microseconds) {
        static const QRegularExpression needless_zeros(R"(\.0+(?= ))");
        return has_scale ? qt(format_duration(microseconds)).remove(needless_zeros) : "";
    };
    chart.draw({best, rival, feasible, by_hand, failed, ring}, {.is_whole = true},
               {title, true, false, label});
}

}  // namespace

QWidget* make_curve_panel(Session& session) {
    auto* chart = new Chart("curve");
    chart->on_click = [&session](double number) {
        session.selection.go_to(
            {session.selection.place().problem, static_cast<int>(std::lround(number)) - 1});
    };
    const auto stale = refresh_lazily(*chart, [chart, &session] {
        if (session.selection.problem() != nullptr)
            draw_curve(*chart, session.selection);
        else
            chart->draw({}, {}, {});
    });
    session.on<Selected, SizeChosen, events::BaselineMeasured>(chart, stale);
    session.on<events::AttemptRecorded>(chart, [=, &session](const auto& recorded) {
        if (session.row_of(recorded.attempt.problem) == session.selection.place().problem) stale();
    });
    return chart;
}

}  // namespace evokernel::ui
