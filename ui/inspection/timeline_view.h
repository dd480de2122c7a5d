#pragma once

#include <QAbstractScrollArea>

#include <set>

#include "core/domain/inspection.h"
#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// Every launch, core and pipe of one call, over a time axis. A core is a row of thin stripes, and opens into
/// a row for each pipe, with its stalls.
class TimelineView : public QAbstractScrollArea {
public:
    explicit TimelineView(const QString& name);

    /// `whole_us` is the length of the axis.
    void show_run(std::shared_ptr<const CallProfile> profile, double whole_us);

    /// Fades the spans of all other lines. Zeros fade none.
    void pick_lines(std::pair<int, int> lines);

    std::pair<double, double> shown_times() const { return {start_us_, end_us_}; }
    void show_times(double start_us, double end_us);
    void zoom(double factor, double around = 0.5);

    /// Of the lines that are picked; zeros if none ran.
    std::pair<double, double> times_of_picked() const;

    /// What lies at a point of the viewport, in words, and its line.
    std::pair<QString, SourceLine> describe(QPoint position) const;

    std::function<void(const SourceLine&)> on_click;
    Act on_moved;

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int across, int down) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    using Lanes = std::vector<const WholeRun::Lane*>;

    struct Row {
        std::string core;
        QString label;
        Lanes work;    ///< a stripe each
        Lanes stalls;  ///< only in a pipe's own row
        bool is_core = false;
    };

    void lay_out();
    void set_scroll_bars();
    int row_height() const { return fontMetrics().height() + 2; }
    QRect plot() const;
    double x_of(double microseconds) const;
    double time_at(double x) const;
    const Row* row_at(int y) const;
    bool is_picked(std::size_t place) const;
    void paint_axis(QPainter& painter) const;
    void paint_launches(QPainter& painter) const;
    void paint_lanes(QPainter& painter, const Lanes& lanes, const QRect& box, const QColor& colour) const;

    std::shared_ptr<const CallProfile> profile_;
    std::vector<Row> rows_;
    std::set<std::string> open_cores_;
    std::pair<int, int> picked_;
    double whole_us_ = 1;
    double start_us_ = 0;
    double end_us_ = 1;
    std::optional<std::pair<int, int>> drag_;
    bool is_setting_bars_ = false;
};

QColor colour_of_pipe(std::string_view pipe);

}  // namespace evokernel::ui
