#include "ui/inspection/map_view.h"

#include <QMouseEvent>
#include <QPainter>

namespace evokernel::ui {
namespace {

QBrush brush_of(char cell) {
    if (cell == 'U') return {colours().violet, Qt::BDiagPattern};
    if (cell == 'N') return {colours().warning, Qt::DiagCrossPattern};
    return colours().tint(colours().bad, 0.3 + 0.7 * (cell - '1') / 8);
}

}  // namespace

MapView::MapView() {
    intercept(*this, QEvent::MouseButtonPress, [this](QEvent& event) {
        const auto place = static_cast<QMouseEvent&>(event).pos();
        if (on_click && !map_.empty() && frame().contains(place))
            on_click({(place.x() - frame().left() + 0.5) / frame().width(),
                      (place.y() - frame().top() + 0.5) / frame().height()});
        return false;
    });
}

void MapView::show_map(std::vector<std::string> map) {
    map_ = std::move(map);
    update();
}

void MapView::point_at(std::optional<QPointF> place) {
    place_ = place;
    update();
}

void MapView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), colours().paper);
    if (map_.empty() || map_.front().empty()) return;
    const int line = fontMetrics().height();
    const auto frame = this->frame();
    const auto edge = [](int start, int length, std::size_t part, std::size_t parts) {
        return start + static_cast<int>(length * part / parts);
    };
    for (std::size_t row = 0; row < map_.size(); ++row) {
        const auto& cells = map_[row];
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (cells[column] == '.') continue;
            const QPoint from(edge(frame.left(), frame.width(), column, cells.size()),
                              edge(frame.top(), frame.height(), row, map_.size()));
            const QPoint to(edge(frame.left(), frame.width(), column + 1, cells.size()),
                            edge(frame.top(), frame.height(), row + 1, map_.size()));
            painter.fillRect(QRect(from, to - QPoint(1, 1)), brush_of(cells[column]));
        }
    }
    if (place_) {
        painter.setPen(QPen(colours().text, 2));
        painter.drawEllipse(
            frame.topLeft() + QPointF(place_->x() * frame.width(), place_->y() * frame.height()), 5, 5);
    }
    painter.setPen(colours().muted);
    painter.drawRect(frame);
    for (int x = frame.left();
         const auto& [cell, name] :
         {std::pair{'9', "wrong"}, std::pair{'N', "NaN or inf"}, std::pair{'U', "unwritten"}}) {
        painter.fillRect(x, frame.bottom() + 6, line - 4, line - 4, brush_of(cell));
        painter.drawText(x + line, frame.bottom() + 4 + fontMetrics().ascent(), name);
        x += line + fontMetrics().horizontalAdvance(name) + 8;
    }
}

}  // namespace evokernel::ui
