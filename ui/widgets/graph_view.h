#pragma once

#include <QScrollArea>

#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// Boxes in columns and rows, joined from left to right. A click opens a box, as do the arrow keys.
class GraphView : public QScrollArea {
public:
    struct Node {
        int column = 0;
        int row = 0;
        QString label;
        QString tip;
        QColor colour;
        bool is_selected = false;
        Act open;
        QStringList details;          ///< smaller lines under the label
        std::optional<double> share;  ///< a bar along the bottom, which is full at 1
    };

    struct Edge {
        std::size_t from = 0;
        std::size_t to = 0;
        bool is_dashed = false;
    };

    explicit GraphView(const QString& name);

    /// `caption` stands above the graph, or in its place if there are no nodes.
    void draw(std::vector<Node> nodes, std::vector<Edge> edges, const QString& caption);
    const std::vector<Node>& nodes() const { return nodes_; }
    const std::vector<Edge>& edges() const { return edges_; }

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void fit_caption();
    QRectF box_of(const Node& node) const;
    const Node* node_at(QPointF position) const;
    void paint(const QRect& dirty) const;

    std::vector<Node> nodes_;
    std::vector<Edge> edges_;
    QLabel* caption_;
    QSizeF box_;
};

}  // namespace evokernel::ui
