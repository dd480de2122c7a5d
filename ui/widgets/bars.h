#pragma once

#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// A few figures at a glance, in a strip that is two or three lines high.
class Bars : public QWidget {
public:
    enum class Form {
        Shares,     ///< side by side, each as wide as its share of the whole
        Funnel,     ///< counts that narrow from left to right, on a logarithmic scale
        Histogram,  ///< counts as heights, with the labels of some below
    };

    struct Bar {
        QString label;
        double amount = 0;
        Role colour = &Colours::accent;
        QString tip;
        bool is_selected = false;
        Act open;
    };

    Bars(const QString& name, Form form);

    /// It hides while it has none.
    void draw(std::vector<Bar> bars);
    const std::vector<Bar>& bars() const { return bars_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<QRectF> slots_of_bars() const;
    const Bar* bar_at(QPointF position) const;

    Form form_;
    std::vector<Bar> bars_;
};

}  // namespace evokernel::ui
