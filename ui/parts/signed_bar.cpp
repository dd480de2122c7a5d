#include "ui/parts/signed_bar.h"

#include <QApplication>
#include <QPainter>

#include <algorithm>

#include "ui/parts/theme.h"

namespace evokernel::ui {

void SignedBar::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    auto style = option;
    initStyleOption(&style, index);
    const auto text = std::exchange(style.text, {});
    QApplication::style()->drawControl(QStyle::CE_ItemViewItem, &style, painter, option.widget);

    const double value = std::clamp(index.data(kNumberRole).toDouble(), -1.0, 1.0);
    const QRectF cell = option.rect.adjusted(2, 3, -2, -3);
    const QRectF bar(cell.center().x(), cell.top(), value * cell.width() / 2, cell.height());
    painter->save();
    painter->fillRect(bar.normalized(), colours().tint(value < 0 ? colours().bad : colours().good, 0.42));
    painter->setPen(style.palette.text().color());
    painter->drawText(option.rect, Qt::AlignCenter, text);
    painter->restore();
}

}  // namespace evokernel::ui
