#include "ui/widgets/chart.h"

#include <QCategoryAxis>
#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QMouseEvent>
#include <QScatterSeries>

#include <cmath>

namespace evokernel::ui {
namespace {

using Axis = Chart::Axis;
using Style = Chart::Style;

constexpr double kClickRadius = 12;

/// Qt Charts draws everything on linear axes here, so that ticks can be named freely.
double position_of(double value, const Axis& axis) {
    return axis.is_logarithmic ? std::log10(std::max(value, 1e-12)) : value;
}

/// At most `most` round values between two positions.
std::vector<double> ticks_between(double low, double high, const Axis& axis, int most) {
    std::vector<double> ticks;
    if (axis.is_logarithmic && high - low > 0.7) {
        const auto factors = (high - low) * 3 <= most   ? std::vector{1.0, 2.0, 5.0}
                             : (high - low) * 2 <= most ? std::vector{1.0, 3.0}
                                                        : std::vector{1.0};
        const auto stride = static_cast<int>(std::ceil((high - low) / most));
        for (auto decade = static_cast<int>(std::floor(low)); decade <= high; decade += stride) {
            for (const double factor : factors) ticks.push_back(factor * std::pow(10, decade));
        }
        return ticks;
    }
    if (axis.is_logarithmic) std::tie(low, high) = std::pair(std::pow(10, low), std::pow(10, high));
    const double least = std::max((high - low) / most, axis.is_whole ? 1 : 1e-12);
    const double unit = std::pow(10, std::floor(std::log10(least)));
    const double step = unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
    for (auto count = std::llround(std::ceil(low / step)); static_cast<double>(count) * step <= high; ++count)
        ticks.push_back(static_cast<double>(count) * step);
    return ticks;
}

QCategoryAxis* make_axis(const Axis& axis, std::vector<double> positions, int most_ticks) {
    if (positions.empty()) positions = {1, 2};
    const auto [lowest, highest] = std::ranges::minmax(positions);
    const double margin =
        axis.is_whole ? std::max(0.5, (highest - lowest) / 50) : std::max(0.05, (highest - lowest) / 12);
    const double low = lowest - margin;
    const double high = highest + margin;
    auto* drawn = new QCategoryAxis;
    drawn->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    drawn->setTruncateLabels(false);
    drawn->setRange(low, high);
    drawn->setStartValue(low);
    for (const double tick :
         ticks_between(low, high, axis, std::max(most_ticks, axis.is_logarithmic ? 3 : 5))) {
        if (const double position = position_of(tick, axis); position > low && position < high)
            drawn->append(axis.label(tick).toHtmlEscaped(), position);
    }
    drawn->setTitleText(axis.title.toHtmlEscaped());
    drawn->setTitleVisible(!axis.title.isEmpty());
    drawn->setTitleFont(QFont());
    drawn->setTitleBrush(colours().muted);
    drawn->setLabelsBrush(colours().muted);
    drawn->setLinePenColor(colours().line);
    drawn->setGridLineColor(colours().tint(colours().line, 0.55));
    return drawn;
}

QXYSeries* make_series(const Chart::Curve& curve) {
    if (curve.style == Style::Line || curve.style == Style::Dashes) {
        auto* line = new QLineSeries;
        line->setPen(curve.style == Style::Line ? QPen(curve.colour, 2)
                                                : QPen(curve.colour, 1.5, Qt::DashLine));
        return line;
    }
    auto* marks = new QScatterSeries;
    const bool is_ring = curve.style == Style::Ring;
    marks->setMarkerShape(curve.style == Style::Squares ? QScatterSeries::MarkerShapeRectangle
                                                        : QScatterSeries::MarkerShapeCircle);
    marks->setMarkerSize(is_ring ? 15 : 8);
    marks->setPen(QPen(curve.colour, is_ring ? 1.5 : 0.5));
    marks->setBrush(is_ring ? QColor(Qt::transparent) : curve.colour);
    return marks;
}

QString key_of(const std::vector<Chart::Curve>& curves) {
    static const QStringList symbols{"━", "╍", "●", "■", "○"};
    QString key;
    for (const auto& curve : curves) {
        if (curve.name.isEmpty() || curve.points.empty()) continue;
        key += QString("<b style='color:%1'>%2</b>&nbsp;%3 &nbsp; ")
                   .arg(curve.colour.name(), symbols[static_cast<int>(curve.style)],
                        curve.name.toHtmlEscaped().replace(' ', "&nbsp;"));
    }
    return key;
}

}  // namespace

Chart::Chart(const QString& name) : view_(new QChartView), key_(new QLabel) {
    setObjectName(name);
    setAccessibleName(name);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    view_->setRenderHint(QPainter::Antialiasing);
    view_->setFrameShape(QFrame::NoFrame);
    view_->setMinimumSize(80, 60);
    view_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto& chart = *view_->chart();
    chart.setMargins({2, 4, 8, 0});
    chart.layout()->setContentsMargins(0, 0, 0, 0);
    chart.setBackgroundVisible(false);
    chart.legend()->hide();
    key_->setAlignment(Qt::AlignCenter);
    key_->setTextFormat(Qt::RichText);
    key_->setWordWrap(true);
    key_->setContentsMargins(0, 0, 0, 2);
    stack(*this, {view_, key_}, view_);
    intercept(*view_->viewport(), QEvent::MouseButtonPress, [this](QEvent& event) {
        click(static_cast<QMouseEvent&>(event).position());
        return true;
    });
}

void Chart::draw(std::vector<Curve> curves, const Axis& across, const Axis& up) {
    curves_ = std::move(curves);
    targets_.clear();
    auto& chart = *view_->chart();
    chart.removeAllSeries();
    for (auto* axis : chart.axes()) {
        chart.removeAxis(axis);
        delete axis;
    }
    std::vector<double> xs;
    std::vector<double> ys;
    std::vector<QXYSeries*> all;
    for (const auto& curve : curves_) {
        if (curve.points.empty()) continue;
        auto points = curve.points;
        for (auto& point : points) {
            const double value = point.x();
            point = {xs.emplace_back(position_of(value, across)),
                     ys.emplace_back(position_of(point.y(), up))};
            if (curve.style == Style::Dots || curve.style == Style::Squares)
                targets_.emplace_back(point, value);
        }
        all.emplace_back(make_series(curve))->replace(points);
    }
    view_->setBackgroundBrush(colours().paper);
    key_->setText(all.empty() ? "Nothing to plot yet." : key_of(curves_));
    if (all.empty()) return;
    auto* bottom = make_axis(across, std::move(xs), std::min(width() / 70, 12));
    auto* left = make_axis(up, std::move(ys), std::min(height() / 32, 8));
    chart.addAxis(bottom, Qt::AlignBottom);
    chart.addAxis(left, Qt::AlignLeft);
    for (auto* series : all) {
        chart.addSeries(series);
        series->attachAxis(bottom);
        series->attachAxis(left);
    }
}

void Chart::click(QPointF position) const {
    if (!on_click || targets_.empty()) return;
    const auto distance = [&](const auto& target) {
        return QLineF(view_->chart()->mapToPosition(target.first), position).length();
    };
    if (const auto nearest = std::ranges::min(targets_, {}, distance); distance(nearest) < kClickRadius)
        on_click(nearest.second);
}

}  // namespace evokernel::ui
