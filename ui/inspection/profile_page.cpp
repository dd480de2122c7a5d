#include <QMouseEvent>
#include <QPainter>

#include "ui/panels/panels.h"
#include "ui/widgets/chart.h"

namespace evokernel::ui {
namespace {

double share_of(const Profile& profile, const std::string& name) {
    return profile.shares.contains(name) ? profile.shares.at(name) : 0;
}

/// Each roof is what the kernel would reach if that resource were all in use.
void draw_roofline(Chart& chart, const Latency& latency) {
    const auto& profile = latency.profile;
    const double microseconds =
        latency.by_size.empty() ? latency.microseconds : latency.by_size.back().microseconds;
    const double memory = share_of(profile, "memory");
    const double compute =
        std::max({share_of(profile, "compute"), share_of(profile, "vector"), share_of(profile, "cube")});
    chart.setVisible(profile.flops > 0 && profile.bytes > 0 && memory > 0 && compute > 0);
    if (chart.isHidden()) return;
    const QPointF kernel(profile.flops / profile.bytes, profile.flops / microseconds / 1e3);
    const double peak = kernel.y() / compute;
    const double bandwidth = kernel.y() / kernel.x() / memory;
    const double ridge = peak / bandwidth;
    const double least = std::min(ridge, kernel.x()) / 4;
    const auto label = [](double value) {
        return value >= 1000 ? qformat("{:g}k", value / 1000) : qformat("{:g}", value);
    };
    chart.draw({{qformat("{} roofline, by FLOP per byte", name_of(latency.kind)),
                 Chart::Style::Line,
                 colours().muted,
                 {{least, least * bandwidth}, {ridge, peak}, {4 * std::max(ridge, kernel.x()), peak}}},
                {"", Chart::Style::Dots, colours().accent, {kernel}}},
               {"", true, false, label}, {"GFLOP/s", true, false, label});
}

/// A row for each resource: its share of the time, and on the emulator when its pipe was busy.
class Pipes : public QWidget {
public:
    explicit Pipes(Session& session) {
        setObjectName("pipes");
        set_tool_tips(*this, [this](QPoint position) {
            const auto* span = span_at(position);
            return span == nullptr ? ""
                                   : qformat("{}: {} modelled, at {}", span->pipe,
                                             format_duration(span->end_us - span->start_us), span->place);
        });
        intercept(*this, QEvent::MouseButtonPress, [this, &session](QEvent& event) {
            if (const auto* span = span_at(static_cast<QMouseEvent&>(event).position()))
                session.publish(PanelWanted{"editor", qt(span->place).section(':', -1).toInt()});
            return false;
        });
    }

    void show_profile(const Profile& profile) {
        profile_ = profile;
        end_us_ = 0;
        for (const auto& span : profile.timeline) end_us_ = std::max(end_us_, span.end_us);
        start_us_ = profile.timeline.empty() ? 0 : profile.timeline.front().start_us;
        names_.clear();
        for (const auto& [name, share] : profile.shares) names_.push_back(name);
        std::ranges::stable_partition(names_, [this](const std::string& name) { return has_timeline(name); });
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.fillRect(rect(), colours().paper);
        for (const auto& name : names_) {
            const auto track = track_of(name);
            const double share = profile_.shares.at(name);
            painter.setPen(colours().text);
            const QRectF label(6, track.top() - 3, track.left() - 12, track.height() + 6);
            painter.drawText(label, Qt::AlignVCenter, qt(name));
            painter.drawText(label, Qt::AlignVCenter | Qt::AlignRight, qformat("{:.0f}%", 100 * share));
            painter.fillRect(track, colours().tint(colours().text, 0.06));
            if (!has_timeline(name))
                painter.fillRect(
                    QRectF(track.topLeft(), QSizeF(track.width() * std::min(share, 1.0), track.height())),
                    colours().tint(colours().muted, 0.6));
        }
        for (const auto& span : profile_.timeline)
            painter.fillRect(box_of(span), span.pipe.starts_with("copy") ? colours().teal
                                           : span.pipe == "scalar"       ? colours().warning
                                                                         : colours().accent);
        if (profile_.timeline.empty()) return;
        painter.setPen(colours().muted);
        painter.drawText(rect().adjusted(6, 0, -8, -2), Qt::AlignBottom | Qt::AlignRight,
                         qformat("one core's first {}, modelled", format_duration(end_us_ - start_us_)));
    }

private:
    bool has_timeline(const std::string& pipe) const {
        return std::ranges::count(profile_.timeline, pipe, &PipeSpan::pipe) > 0;
    }

    QRectF track_of(const std::string& name) const {
        const double line = fontMetrics().height();
        const double pitch = std::min(
            1.7 * line, (height() - line - 6) / static_cast<double>(std::max<std::size_t>(names_.size(), 1)));
        const double left = fontMetrics().horizontalAdvance("copy_out  100%") + 12;
        const auto row = static_cast<double>(std::ranges::find(names_, name) - names_.begin());
        return {left, 5 + row * pitch, width() - left - 8, pitch - 4};
    }

    QRectF box_of(const PipeSpan& span) const {
        const auto track = track_of(span.pipe);
        const double scale = track.width() / std::max(end_us_ - start_us_, 1e-9);
        return {track.left() + (span.start_us - start_us_) * scale, track.top(),
                std::max((span.end_us - span.start_us) * scale - 0.5, 1.0), track.height()};
    }

    const PipeSpan* span_at(QPointF position) const {
        const auto found = std::ranges::find_if(profile_.timeline, [&](const PipeSpan& span) {
            return box_of(span).adjusted(-1, 0, 1, 0).contains(position);
        });
        return found == profile_.timeline.end() ? nullptr : &*found;
    }

    Profile profile_;
    std::vector<std::string> names_;  ///< by row
    double start_us_ = 0;
    double end_us_ = 0;
};

}  // namespace

QWidget* make_profile_panel(Session& session) {
    auto* panel = new QWidget;
    auto* heading = make_remark("profile_heading");
    auto* roofline = new Chart("roofline");
    auto* pipes = new Pipes(session);
    auto* parts = make_splitter(Qt::Horizontal, pipes, roofline, {340, 280});
    stack(*panel, {heading, parts}, parts);
    const auto stale = refresh_lazily(*panel, [=, &session] {
        const auto* attempt = session.selection.attempt();
        const auto latency =
            attempt == nullptr || attempt->verdict.awaits_timing() ? std::nullopt : attempt->verdict.latency;
        auto text =
            latency ? qformat("{} {} on {}. The bottleneck is {}.", format_duration(latency->microseconds),
                              name_of(latency->kind), latency->device, latency->profile.bottleneck)
                    : "Select a feasible attempt to see where its time goes.";
        const auto shown = latency.value_or(Latency{});
        for (const auto& [name, figure] : shown.profile.figures)
            text += qformat("  {}: {:.4g}.", name, figure);
        heading->setText(text);
        pipes->show_profile(shown.profile);
        draw_roofline(*roofline, shown);
    });
    session.on<Selected>(panel, stale);
    return panel;
}

}  // namespace evokernel::ui
