#include "ui/widgets/graph_view.h"

#include <QKeyEvent>
#include <QPainter>
#include <QPainterPath>

namespace evokernel::ui {
namespace {

constexpr double kColumnGap = 26;
constexpr double kRowGap = 6;
constexpr double kMargin = 8;
constexpr int kWidestLabel = 240;

}  // namespace

GraphView::GraphView(const QString& name) : caption_(make_remark(name + "_caption")) {
    setObjectName(name);
    setAccessibleName(name);
    setFrameShape(QFrame::NoFrame);
    setBackgroundRole(QPalette::Base);
    setWidgetResizable(true);
    setWidget(new QWidget);
    caption_->setParent(this);
    caption_->setAlignment(Qt::AlignTop);
    observe(*this, {QEvent::Resize, QEvent::LayoutRequest}, [this] {
        caption_->resize(width(), caption_->heightForWidth(width()));
        setViewportMargins(0, caption_->height(), 0, 0);
    });
    intercept(*widget(), QEvent::Paint, [this](QEvent& event) {
        paint(static_cast<QPaintEvent&>(event).rect());
        return true;
    });
    intercept(*widget(), QEvent::MouseButtonPress, [this](QEvent& event) {
        if (const auto* node = node_at(static_cast<QMouseEvent&>(event).position())) node->open();
        return false;
    });
    set_tool_tips(*widget(), [this](QPoint position) {
        const auto* node = node_at(position);
        return node == nullptr ? "" : node->tip;
    });
}

void GraphView::draw(std::vector<Node> nodes, std::vector<Edge> edges, const QString& caption) {
    nodes_ = std::move(nodes);
    edges_ = std::move(edges);
    caption_->setText(caption);
    set_colour(*caption_, &Colours::muted);
    const auto longest =
        std::ranges::max_element(nodes_, {}, [](const Node& node) { return node.label.size(); });
    const int width = longest == nodes_.end() ? 0 : fontMetrics().horizontalAdvance(longest->label);
    box_ = QSizeF(std::min(width, kWidestLabel) + 18, fontMetrics().height() + 6);
    QRectF bounds(0, 0, 1, 1);
    for (const auto& node : nodes_) bounds |= box_of(node).adjusted(0, 0, kMargin, kMargin);
    widget()->setMinimumSize(bounds.size().toSize());
    widget()->resize(bounds.size().toSize().expandedTo(viewport()->size()));
    widget()->update();
    if (const auto selected = std::ranges::find(nodes_, true, &Node::is_selected); selected != nodes_.end()) {
        const auto centre = box_of(*selected).center().toPoint();
        ensureVisible(centre.x(), centre.y(), qRound(box_.width()), qRound(box_.height()));
    }
}

QRectF GraphView::box_of(const Node& node) const {
    return {QPointF(kMargin + node.column * (box_.width() + kColumnGap),
                    kMargin + node.row * (box_.height() + kRowGap)),
            box_};
}

const GraphView::Node* GraphView::node_at(QPointF position) const {
    const auto found =
        std::ranges::find_if(nodes_, [&](const Node& node) { return box_of(node).contains(position); });
    return found == nodes_.end() ? nullptr : &*found;
}

void GraphView::keyPressEvent(QKeyEvent* event) {
    const int step = event->key() == Qt::Key_Right || event->key() == Qt::Key_Down ? 1
                     : event->key() == Qt::Key_Left || event->key() == Qt::Key_Up  ? -1
                                                                                   : 0;
    if (step == 0 || nodes_.empty()) return QScrollArea::keyPressEvent(event);
    const auto selected = std::ranges::find(nodes_, true, &Node::is_selected);
    const auto next = selected == nodes_.end() ? 0 : selected - nodes_.begin() + step;
    nodes_[std::clamp<std::ptrdiff_t>(next, 0, std::ssize(nodes_) - 1)].open();
}

void GraphView::paint(const QRect& dirty) const {
    QPainter painter(widget());
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& edge : edges_) {
        const auto from = box_of(nodes_[edge.from]);
        const auto to = box_of(nodes_[edge.to]);
        if (!(from | to).intersects(dirty)) continue;
        const QPointF start(from.right(), from.center().y());
        const QPointF end(to.left(), to.center().y());
        const QPointF bend(kColumnGap * 0.7, 0);
        QPainterPath path(start);
        path.cubicTo(start + bend, end - bend, end);
        painter.strokePath(path, QPen(colours().muted, 1.2, edge.is_dashed ? Qt::DashLine : Qt::SolidLine));
    }
    for (const auto& node : nodes_) {
        const auto box = box_of(node);
        if (!box.intersects(dirty)) continue;
        painter.setPen(node.is_selected ? QPen(colours().text, 2) : QPen(node.colour, 1));
        painter.setBrush(colours().tint(node.colour));
        painter.drawRoundedRect(box, 4, 4);
        painter.setPen(colours().text);
        painter.drawText(box, Qt::AlignCenter,
                         fontMetrics().elidedText(node.label, Qt::ElideMiddle, qRound(box.width()) - 6));
    }
}

}  // namespace evokernel::ui
