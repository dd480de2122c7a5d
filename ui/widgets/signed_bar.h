#pragma once

#include <QStyledItemDelegate>

namespace evokernel::ui {

/// The role in which a model gives a cell's number.
constexpr int kNumberRole = Qt::UserRole;

/// Draws a cell's number under its text, as a bar that grows to either side of the middle. A bar is full
/// at 1.
class SignedBar : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override;
};

}  // namespace evokernel::ui
