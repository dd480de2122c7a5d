#include "ui/widgets/cells.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>

#include <algorithm>

#include "ui/widgets/theme.h"

namespace evokernel::ui {
namespace {

class SignedBar : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        const double value = std::clamp(index.data(kNumberRole).toDouble(), -1.0, 1.0);
        const double spread = index.data(kSpreadRole).toDouble();
        if (value == 0 && spread == 0) return;
        const QRectF track(option.rect.left() + 3, option.rect.bottom() - 4, option.rect.width() - 6, 4);
        const QRectF bar(track.center().x(), track.top(), value * track.width() / 2, track.height());
        painter->fillRect(track, colours().tint(colours().text, 0.1));
        painter->fillRect(bar.normalized(), value < 0 ? colours().bad : colours().good);
        if (spread == 0) return;
        const auto at = [&](double end) {
            return track.center().x() + std::clamp(end, -1.0, 1.0) * track.width() / 2;
        };
        const auto [low, high] = std::pair(at(value - spread), at(value + spread));
        painter->fillRect(QRectF(low, track.center().y() - 0.5, high - low, 1), colours().text);
        for (const double end : {low, high})
            painter->fillRect(QRectF(end - 0.5, track.top() - 1, 1, track.height() + 2), colours().text);
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        QStyledItemDelegate::initStyleOption(option, index);
        option->displayAlignment = Qt::AlignHCenter | Qt::AlignTop;
    }
};

class ShareBar : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        QStyledItemDelegate::paint(painter, option, index);
        QRectF bar = option.rect.adjusted(5 * option.fontMetrics.horizontalAdvance('0'), 5, -4, -5);
        bar.setWidth(bar.width() * std::clamp(index.data(kNumberRole).toDouble(), 0.0, 1.0));
        painter->fillRect(bar, colours().tint(colours().accent, 0.7));
    }
};

class TwoLines : public QStyledItemDelegate {
public:
    TwoLines(QTableView& table, const QAbstractItemDelegate& first_line, std::vector<int> columns)
        : QStyledItemDelegate(&table), table_(table), first_line_(first_line), columns_(std::move(columns)) {}

    /// Every cell draws the whole second line, clipped to itself.
    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const int line = option.fontMetrics.height();
        const bool is_selected = option.state.testFlag(QStyle::State_Selected);
        if (is_selected) painter->fillRect(option.rect, option.palette.highlight());
        auto upper = option;
        upper.rect.adjust(0, 2, 0, -line - 1);
        upper.state &= ~(QStyle::State_HasFocus | QStyle::State_Selected | QStyle::State_MouseOver);
        first_line_.paint(painter, upper, index);

        QStringList parts;
        for (const int column : columns_) parts.append(index.siblingAtColumn(column).data().toString());
        parts.removeAll("");
        const QRect lower(table_.columnViewportPosition(0) + line + 3, upper.rect.bottom(),
                          table_.horizontalHeader()->length() - line - 6, line);
        painter->save();
        painter->setClipRect(option.rect, Qt::IntersectClip);
        painter->setPen(is_selected ? colours().text : colours().muted);
        painter->drawText(lower, Qt::TextSingleLine,
                          option.fontMetrics.elidedText(parts.join("  ·  "), Qt::ElideRight, lower.width()));
        painter->restore();
    }

private:
    const QTableView& table_;
    const QAbstractItemDelegate& first_line_;
    std::vector<int> columns_;
};

}  // namespace

void add_signed_bars(QTableView& table, const std::vector<int>& columns) {
    for (const int column : columns) table.setItemDelegateForColumn(column, new SignedBar(&table));
}

void add_share_bars(QTableView& table, int column) {
    table.setItemDelegateForColumn(column, new ShareBar(&table));
}

void move_to_second_line(QTableView& table, const std::vector<int>& columns) {
    for (const int column : columns) table.hideColumn(column);
    for (int column = 0; column < table.model()->columnCount(); ++column) {
        const auto* own = table.itemDelegateForColumn(column);
        table.setItemDelegateForColumn(
            column, new TwoLines(table, own == nullptr ? *table.itemDelegate() : *own, columns));
    }
    table.verticalHeader()->setDefaultSectionSize(2 * table.fontMetrics().height() + 8);
    table.setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
}

}  // namespace evokernel::ui
