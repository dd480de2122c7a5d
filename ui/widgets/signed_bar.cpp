#include "ui/widgets/signed_bar.h"

#include <QPainter>

#include <algorithm>

#include "ui/widgets/theme.h"

namespace evokernel::ui {

void SignedBar::initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const {
    QStyledItemDelegate::initStyleOption(option, index);
    option->displayAlignment = Qt::AlignHCenter | Qt::AlignTop;
}

void SignedBar::paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const {
    QStyledItemDelegate::paint(painter, option, index);
    const double value = std::clamp(index.data(kNumberRole).toDouble(), -1.0, 1.0);
    if (value == 0) return;
    const QRectF track(option.rect.left() + 3, option.rect.bottom() - 4, option.rect.width() - 6, 4);
    const QRectF bar(track.center().x(), track.top(), value * track.width() / 2, track.height());
    painter->fillRect(track, colours().tint(colours().text, 0.1));
    painter->fillRect(bar.normalized(), value < 0 ? colours().bad : colours().good);
}

}  // namespace evokernel::ui
