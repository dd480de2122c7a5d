#pragma once

#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// Where in a tensor the wrong elements lie, from a map in the form of Mismatch::map.
class MapView : public QWidget {
public:
    MapView();

    void show_map(std::vector<std::string> map);

    /// Rings a place. Places are shares of the map's width and height.
    void point_at(std::optional<QPointF> place);
    std::function<void(QPointF)> on_click;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QRect frame() const { return rect().adjusted(6, 4, -6, -fontMetrics().height() - 6); }

    std::vector<std::string> map_;
    std::optional<QPointF> place_;
};

}  // namespace evokernel::ui
