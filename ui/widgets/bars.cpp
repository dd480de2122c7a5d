#include "ui/widgets/bars.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace evokernel::ui {
namespace {

void paint_share(QPainter& painter, const Bars::Bar& bar, const QRectF& slot) {
    const auto box = slot.adjusted(0, 0, slot.width() > 4 ? -1 : 0, 0);
    painter.fillRect(box, colours().tint(colours().*bar.colour, bar.is_selected ? 0.6 : 0.25));
    painter.setPen(colours().text);
    if (slot.width() > 2 * slot.height())
        painter.drawText(
            box, Qt::AlignCenter,
            painter.fontMetrics().elidedText(bar.label, Qt::ElideMiddle, qRound(box.width()) - 4));
}

void paint_stage(QPainter& painter, const Bars::Bar& bar, QRectF slot, double height, double next_height) {
    const double line = painter.fontMetrics().height();
    painter.setPen(colours().muted);
    painter.drawText(slot, Qt::AlignHCenter | Qt::AlignBottom, bar.label);
    slot.adjust(1, 0, -1, -line);
    const double middle = slot.center().y();
    const double left = std::max(height * slot.height(), 2.0) / 2;
    const double right = std::max(next_height * slot.height(), 2.0) / 2;
    const double bend = slot.left() + 0.7 * slot.width();
    painter.setPen(Qt::NoPen);
    painter.setBrush(colours().tint(colours().*bar.colour, 0.28));
    painter.drawPolygon(QPolygonF({{slot.left(), middle - left},
                                   {bend, middle - left},
                                   {slot.right(), middle - right},
                                   {slot.right(), middle + right},
                                   {bend, middle + left},
                                   {slot.left(), middle + left}}));
    painter.setPen(colours().text);
    painter.setFont(bold_font());
    painter.drawText(slot, Qt::AlignCenter, QString::number(std::llround(bar.amount)));
    painter.setFont(QFont());
}

void paint_bin(QPainter& painter, const Bars::Bar& bar, QRectF slot, double height) {
    painter.setPen(colours().muted);
    painter.drawText(slot, Qt::AlignHCenter | Qt::AlignBottom | Qt::TextDontClip, bar.label);
    slot.adjust(1, 0, -1, -painter.fontMetrics().height());
    slot.setTop(slot.bottom() - std::max(height * slot.height(), 1.0));
    painter.fillRect(slot, bar.amount > 0 ? colours().tint(colours().*bar.colour, 0.75) : colours().line);
}

}  // namespace

Bars::Bars(const QString& name, Form form) : form_(form) {
    setObjectName(name);
    setAccessibleName(name);
    setFixedHeight((form == Form::Shares ? 1 : 3) * fontMetrics().height() + 10);
    set_tool_tips(*this, [this](QPoint position) {
        const auto* bar = bar_at(position);
        return bar == nullptr ? "" : bar->tip;
    });
    intercept(*this, QEvent::MouseButtonPress, [this](QEvent& event) {
        if (const auto* bar = bar_at(static_cast<QMouseEvent&>(event).position());
            bar != nullptr && bar->open)
            Act(bar->open)();
        return false;
    });
    hide();
}

void Bars::draw(std::vector<Bar> bars) {
    bars_ = std::move(bars);
    setVisible(!bars_.empty());
    update();
}

std::vector<QRectF> Bars::slots_of_bars() const {
    const auto weight = [this](const Bar& bar) { return form_ == Form::Shares ? bar.amount : 1; };
    double total = 0;
    for (const auto& bar : bars_) total += weight(bar);
    const QRectF room = rect().adjusted(8, 3, -8, -3);
    std::vector<QRectF> boxes;
    boxes.reserve(bars_.size());
    for (const auto& bar : bars_)
        boxes.emplace_back(boxes.empty() ? room.left() : boxes.back().right(), room.top(),
                           total > 0 ? room.width() * weight(bar) / total : 0, room.height());
    return boxes;
}

const Bars::Bar* Bars::bar_at(QPointF position) const {
    const auto boxes = slots_of_bars();
    const auto found = std::ranges::find_if(boxes, [&](const QRectF& box) { return box.contains(position); });
    return found == boxes.end() ? nullptr : &bars_[found - boxes.begin()];
}

void Bars::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), colours().paper);
    if (bars_.empty()) return;
    painter.setRenderHint(QPainter::Antialiasing, form_ == Form::Funnel);
    const double most = std::max(std::ranges::max(bars_, {}, &Bar::amount).amount, 1.0);
    const auto height = [&](std::size_t bar) {
        return std::log1p(bars_[std::min(bar, bars_.size() - 1)].amount) / std::log1p(most);
    };
    for (std::size_t i = 0; const auto& slot : slots_of_bars()) {
        if (form_ == Form::Shares) paint_share(painter, bars_[i], slot);
        if (form_ == Form::Funnel) paint_stage(painter, bars_[i], slot, height(i), height(i + 1));
        if (form_ == Form::Histogram) paint_bin(painter, bars_[i], slot, height(i));
        ++i;
    }
}

}  // namespace evokernel::ui
