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
    observe(*this, {QEvent::Resize, QEvent::LayoutRequest}, [this] { fit_caption(); });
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
    caption_->setVisible(!caption.isEmpty());
    fit_caption();
    set_colour(*caption_, &Colours::muted);
    QString longest;
    int widest = 0;
    qsizetype lines = 1;
    for (const auto& node : nodes_) {
        lines = std::max(lines, 1 + node.details.size());
        if (!node.details.isEmpty()) widest = std::max(widest, fontMetrics().horizontalAdvance(node.label));
        for (const auto& line : node.details + QStringList{node.label})
            longest = line.size() > longest.size() ? line : longest;
    }
    box_ = QSizeF(std::min(std::max(widest, fontMetrics().horizontalAdvance(longest)), kWidestLabel) + 18,
                  static_cast<double>(lines * fontMetrics().height() + (lines > 1 ? 12 : 6)));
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

void GraphView::fit_caption() {
    caption_->resize(width(), caption_->text().isEmpty() ? 0 : caption_->heightForWidth(width()));
    setViewportMargins(0, caption_->height(), 0, 0);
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
        QRectF line(box.left() + 3, box.top() + 3, box.width() - 6, fontMetrics().height());
        for (const auto& text : QStringList{node.label} + node.details) {
            painter.setPen(line.top() < box.top() + 4 || node.is_selected ? colours().text : colours().muted);
            painter.drawText(line, Qt::AlignCenter,
                             fontMetrics().elidedText(text, Qt::ElideMiddle, qRound(line.width())));
            line.translate(0, line.height());
        }
        if (!node.share) continue;
        QRectF bar(box.left() + 6, box.bottom() - 7, box.width() - 12, 4);
        painter.fillRect(bar, colours().tint(node.colour, 0.3));
        bar.setWidth(bar.width() * std::clamp(*node.share, 0.0, 1.0));
        painter.fillRect(bar, node.colour);
    }
}

}  // namespace evokernel::ui
