#include "ui/inspection/timeline_view.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

#include <cmath>

#include "core/base/text.h"

namespace evokernel::ui {
namespace {

constexpr int kScrollSteps = 1 << 24;
constexpr double kShortestView = 1e-3;
constexpr int kShortestDrag = 6;
constexpr double kFaded = 0.2;

/// Spans are in order, so those from here on are all that end after a time.
auto first_span_after(const WholeRun::Lane& lane, double microseconds) {
    auto found = std::ranges::lower_bound(lane.spans, microseconds, {}, &WholeRun::Span::start_us);
    while (found != lane.spans.begin() && std::prev(found)->end_us > microseconds) --found;
    return found;
}

/// By number, so that cores of both kinds are in view together, and then by kind.
auto order_of_core(const std::string& core) {
    return std::tuple(qt(core).section(' ', -1).toInt(), core.substr(0, core.rfind(' ')), core);
}

}  // namespace

QColor colour_of_pipe(std::string_view pipe) {
    return pipe.ends_with("scalar")             ? colours().warning
           : pipe == "vector" || pipe == "cube" ? colours().accent
           : pipe.ends_with("out")              ? colours().violet
           : pipe.ends_with("in")               ? colours().teal
                                                : colours().good;
}

TimelineView::TimelineView(const QString& name) {
    setObjectName(name);
    setAccessibleName(name);
    setFrameShape(QFrame::NoFrame);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);  // so that two of these line up
    set_tool_tips(*viewport(), [this](QPoint position) { return describe(position).first; });
}

void TimelineView::show_run(std::shared_ptr<const CallProfile> profile, double whole_us) {
    const bool is_new = profile != profile_;
    const bool is_zoomed = end_us_ - start_us_ < whole_us_;
    profile_ = std::move(profile);
    whole_us_ = std::max(whole_us, kShortestView);
    if (!is_new) return show_times(start_us_, is_zoomed ? end_us_ : whole_us_);
    open_cores_.clear();
    lay_out();
    // One core of each kind starts open.
    for (std::set<std::string> kinds; const auto& row : rows_) {
        if (kinds.insert(std::get<1>(order_of_core(row.core))).second) open_cores_.insert(row.core);
    }
    lay_out();
    show_times(0, whole_us_);
}

void TimelineView::lay_out() {
    rows_.clear();
    std::map<decltype(order_of_core("")), std::map<std::string, Row>> cores;
    for (std::size_t i = 0; profile_ && i < profile_->run.lanes.size(); ++i) {
        const auto& lane = profile_->run.lanes[i];
        auto& row = cores[order_of_core(lane.core)][lane.pipe];
        (lane.waits_for.empty() ? row.work : row.stalls).push_back(&lane);
    }
    for (const auto& [order, pipes] : cores) {
        const auto& core = std::get<2>(order);
        const bool is_open = open_cores_.contains(core);
        Row whole{core, (is_open ? "▾ " : "▸ ") + qt(core), {}, {}, true};
        for (const auto& [pipe, row] : pipes) {
            if (!is_open) whole.work.insert(whole.work.end(), row.work.begin(), row.work.end());
        }
        rows_.push_back(std::move(whole));
        for (const auto& [pipe, row] : pipes) {
            if (is_open) rows_.push_back({core, "     " + qt(pipe), row.work, row.stalls});
        }
    }
    set_scroll_bars();
}

void TimelineView::pick_lines(std::pair<int, int> lines) {
    picked_ = lines;
    viewport()->update();
}

bool TimelineView::is_picked(std::size_t place) const {
    const int line = profile_->run.places[place].line;
    return picked_.first == 0 || (picked_.first <= line && line <= picked_.second);
}

std::pair<double, double> TimelineView::times_of_picked() const {
    std::pair times(HUGE_VAL, 0.0);
    for (std::size_t i = 0; profile_ && i < profile_->run.lanes.size(); ++i) {
        for (const auto& span : profile_->run.lanes[i].spans) {
            if (is_picked(span.place))
                times = {std::min(times.first, span.start_us), std::max(times.second, span.end_us)};
        }
    }
    return {std::min(times.first, times.second), times.second};
}

void TimelineView::show_times(double start_us, double end_us) {
    const auto before = shown_times();
    const double length = std::clamp(end_us - start_us, kShortestView, whole_us_);
    start_us_ = std::clamp(start_us, 0.0, whole_us_ - length);
    end_us_ = start_us_ + length;
    set_scroll_bars();
    if (on_moved && before != shown_times()) on_moved();
}

void TimelineView::zoom(double factor, double around) {
    const double length = end_us_ - start_us_;
    const double start = start_us_ + around * length * (1 - 1 / factor);
    show_times(start, start + length / factor);
}

void TimelineView::set_scroll_bars() {
    const QScopedValueRollback setting(is_setting_bars_, true);
    const auto steps = [this](double microseconds) {
        return qRound(microseconds / whole_us_ * kScrollSteps);
    };
    auto& across = *horizontalScrollBar();
    across.setPageStep(std::max(steps(end_us_ - start_us_), 1));
    across.setSingleStep(std::max(across.pageStep() / 20, 1));
    across.setRange(0, kScrollSteps - across.pageStep());
    across.setValue(steps(start_us_));
    auto& down = *verticalScrollBar();
    down.setPageStep(plot().height());
    down.setSingleStep(row_height());
    down.setRange(0, std::max(static_cast<int>(rows_.size()) * row_height() - plot().height(), 0));
    viewport()->update();
}

void TimelineView::resizeEvent(QResizeEvent*) { set_scroll_bars(); }

void TimelineView::scrollContentsBy(int across, int) {
    viewport()->update();
    if (across == 0 || is_setting_bars_) return;
    const double start = whole_us_ * horizontalScrollBar()->value() / kScrollSteps;
    show_times(start, start + end_us_ - start_us_);
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    if (event->modifiers() != Qt::ControlModifier) return QAbstractScrollArea::wheelEvent(event);
    zoom(std::exp2(event->angleDelta().y() / 240.0),
         std::clamp((event->position().x() - plot().left()) / plot().width(), 0.0, 1.0));
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    const auto* row = row_at(event->pos().y());
    if (event->pos().x() >= plot().left()) drag_ = {event->pos().x(), event->pos().x()};
    if (drag_ || row == nullptr) return;
    if (open_cores_.erase(row->core) == 0) open_cores_.insert(row->core);
    lay_out();
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
    if (drag_) drag_->second = std::max(event->pos().x(), plot().left());
    viewport()->update();
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
    const auto drag = std::exchange(drag_, std::nullopt);
    if (!drag) return;
    const auto [left, right] = std::minmax(drag->first, drag->second);
    if (right - left >= kShortestDrag) return show_times(time_at(left), time_at(right));
    if (const auto place = describe(event->pos()).second; place.line > 0 && on_click) on_click(place);
}

QRect TimelineView::plot() const {
    return viewport()->rect().adjusted(fontMetrics().horizontalAdvance("     cube_copy_out") + 12,
                                       2 * row_height() + 6, -6, 0);
}

double TimelineView::x_of(double microseconds) const {
    const auto box = plot();
    return box.left() + (microseconds - start_us_) / (end_us_ - start_us_) * box.width();
}

double TimelineView::time_at(double x) const {
    const auto box = plot();
    return start_us_ + (x - box.left()) / box.width() * (end_us_ - start_us_);
}

const TimelineView::Row* TimelineView::row_at(int y) const {
    const auto row = (y - plot().top() + verticalScrollBar()->value()) / row_height();
    return y < plot().top() || row >= std::ssize(rows_) ? nullptr : &rows_[row];
}

std::pair<QString, SourceLine> TimelineView::describe(QPoint position) const {
    if (!profile_ || position.x() < plot().left()) return {};
    const auto& run = profile_->run;
    const double time = time_at(position.x());
    const auto* row = row_at(position.y());
    for (std::size_t i = 0; position.y() < plot().top() && i < run.launches.size(); ++i) {
        const auto& [start, running, end, place] = run.launches[i];
        if (start <= time && time <= end)
            return {qformat("Launch {} of {}: {} to start, then {}, at {}", i + 1, run.launches.size(),
                            format_duration(running - start), format_duration(end - running),
                            run.places[place].place()),
                    run.places[place]};
    }
    if (row == nullptr || (row->work.empty() && row->stalls.empty())) return {};
    auto lanes = row->work;
    const auto within = (position.y() - plot().top() + verticalScrollBar()->value()) % row_height();
    if (row->is_core) lanes = {row->work[within * row->work.size() / row_height()]};
    lanes.insert(lanes.end(), row->stalls.begin(), row->stalls.end());
    const double slack = time_at(position.x() + 1) - time;
    for (const auto* lane : lanes) {
        const auto span = first_span_after(*lane, time - slack);
        if (span == lane->spans.end() || span->start_us > time + slack) continue;
        const auto& place = run.places[span->place];
        return {qformat("{} on {} {} for {}{}, at {}", lane->pipe, lane->core,
                        lane->waits_for.empty() ? "works" : "waits on " + lane->waits_for,
                        format_duration(span->end_us - span->start_us),
                        span->filled < 1 ? fmt::format(" ({:.0f}% of it, in short spans)", 100 * span->filled)
                                         : "",
                        place.place()),
                place};
    }
    return {};
}

void TimelineView::paint_axis(QPainter& painter) const {
    const double least = (end_us_ - start_us_) * 90 / std::max(plot().width(), 90);
    const double unit = std::pow(10, std::floor(std::log10(least)));
    const double step = unit * (least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
    const bool in_milliseconds = step >= 1000;
    for (auto tick = std::llround(std::ceil(start_us_ / step)); static_cast<double>(tick) * step <= end_us_;
         ++tick) {
        const double time = static_cast<double>(tick) * step;
        const int x = qRound(x_of(time));
        painter.setPen(colours().tint(colours().line, 0.6));
        painter.drawLine(x, 2, x, viewport()->height());
        painter.setPen(colours().muted);
        painter.drawText(
            x + 3, fontMetrics().ascent() + 2,
            qformat("{:.9g} {}", in_milliseconds ? time / 1000 : time, in_milliseconds ? "ms" : "us"));
    }
}

void TimelineView::paint_launches(QPainter& painter) const {
    const QRectF track(plot().left(), row_height() + 2, plot().width(), row_height());
    painter.setPen(colours().text);
    painter.drawText(QRectF(6, track.top(), track.left(), track.height()), Qt::AlignVCenter, "launches");
    for (int number = 0; const auto& [start, running, end, place] : profile_->run.launches) {
        ++number;
        const auto box = [&](double from, double to) {
            return QRectF(x_of(from), track.top(), std::max(x_of(to) - x_of(from), 1.0), track.height()) &
                   track;
        };
        if (end < start_us_ || start > end_us_) continue;
        painter.fillRect(box(start, running), QBrush(colours().muted, Qt::BDiagPattern));
        painter.fillRect(box(running, end), colours().tint(colours().muted, is_picked(place) ? 0.45 : 0.12));
        if (box(running, end).width() > 24)
            painter.drawText(box(running, end), Qt::AlignCenter, QString::number(number));
    }
}

/// Each pixel is as strong as the share of its time that is filled, so nothing is too short to count.
void TimelineView::paint_lanes(QPainter& painter, const Lanes& lanes, const QRect& box,
                               const QColor& colour) const {
    const int pixels = box.width();
    if (pixels <= 0) return;
    const double scale = pixels / (end_us_ - start_us_);
    std::vector<double> filled(pixels);
    for (const auto* lane : lanes) {
        for (auto span = first_span_after(*lane, start_us_);
             span != lane->spans.end() && span->start_us < end_us_; ++span) {
            const double left = std::max((span->start_us - start_us_) * scale, 0.0);
            double right = std::min<double>((span->end_us - start_us_) * scale, pixels);
            if (right - left > 6) right -= 0.7;  // a seam between two calls
            const double strength = span->filled * (is_picked(span->place) ? 1 : kFaded);
            for (auto x = static_cast<int>(left); x < right; ++x)
                filled[x] += strength * (std::min<double>(right, x + 1) - std::max<double>(left, x));
        }
    }
    QImage line(pixels, 1, QImage::Format_ARGB32);
    for (int x = 0; x < pixels; ++x)
        line.setPixel(x, 0,
                      qRgba(colour.red(), colour.green(), colour.blue(),
                            qRound(colour.alpha() * std::min(filled[x], 1.0))));
    painter.drawImage(box, line);
}

void TimelineView::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), colours().paper);
    if (!profile_) return;
    paint_axis(painter);
    paint_launches(painter);
    const auto area = plot();
    painter.setClipRect(0, area.top(), viewport()->width(), area.height());
    auto stalled = colours().bad;
    stalled.setAlpha(150);
    const int offset = verticalScrollBar()->value();
    for (int i = offset / row_height(); i < std::ssize(rows_) && i * row_height() < offset + area.height();
         ++i) {
        const auto& row = rows_[i];
        const QRect box(area.left(), area.top() + i * row_height() - offset + 1, area.width(),
                        row_height() - 2);
        painter.setPen(row.is_core ? colours().text : colours().muted);
        painter.drawText(QRect(6, box.top(), area.left(), box.height()), Qt::AlignVCenter, row.label);
        paint_lanes(painter, row.stalls, {box.left(), box.center().y() - 1, box.width(), 3}, stalled);
        const auto stripes = static_cast<int>(row.work.size());
        for (int stripe = 0; stripe < stripes; ++stripe) {
            const int top = box.height() * stripe / stripes;
            paint_lanes(
                painter, {row.work[stripe]},
                {box.left(), box.top() + top, box.width(), box.height() * (stripe + 1) / stripes - top},
                colour_of_pipe(row.work[stripe]->pipe));
        }
    }
    auto dragged = colours().accent;
    dragged.setAlpha(50);
    if (drag_)
        painter.fillRect(QRect(QPoint(drag_->first, 0), QPoint(drag_->second, area.bottom())).normalized(),
                         dragged);
}

}  // namespace evokernel::ui
