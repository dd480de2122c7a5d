#pragma once

#include "ui/widgets/widgets.h"

class QChartView;

namespace evokernel::ui {

/// Lines and points over two axes, with a key below.
class Chart : public QWidget {
public:
    enum class Style { Line, Dashes, Dots, Squares, Ring };

    struct Curve {
        QString name;  ///< in the key, unless it is empty
        Style style = Style::Line;
        QColor colour;
        QList<QPointF> points;
    };

    struct Axis {
        QString title;
        bool is_logarithmic = false;
        bool is_whole = false;
        std::function<QString(double)> label = [](double value) { return QString::number(value, 'g', 7); };
    };

    explicit Chart(const QString& name);

    void draw(std::vector<Curve> curves, const Axis& across, const Axis& up);
    const std::vector<Curve>& curves() const { return curves_; }

    /// Told the horizontal value of a dot or a square that was clicked.
    std::function<void(double)> on_click;

private:
    void click(QPointF position) const;

    QChartView* view_;
    QLabel* key_;
    std::vector<Curve> curves_;
    std::vector<std::pair<QPointF, double>> targets_;  ///< as drawn, each with its horizontal value
};

}  // namespace evokernel::ui
