#include "ui/models/table_model.h"

#include <algorithm>

#include "ui/widgets/cells.h"
#include "ui/widgets/text.h"
#include "ui/widgets/theme.h"

namespace evokernel::ui {

void TableModel::replace(QStringList headings, std::vector<Row> rows) {
    beginResetModel();
    headings_ = std::move(headings);
    rows_ = std::move(rows);
    for (auto& row : rows_) row.cells.resize(headings_.size());
    if (sorted_column_ >= 0 && sorted_column_ < headings_.size()) {
        const auto key = [&](const Row& row) {
            return std::tie(row.cells[sorted_column_].number, row.cells[sorted_column_].text);
        };
        std::ranges::stable_sort(rows_, [&](const Row& a, const Row& b) {
            return order_ == Qt::AscendingOrder ? key(a) < key(b) : key(b) < key(a);
        });
    }
    endResetModel();
}

void TableModel::sort(int column, Qt::SortOrder order) {
    sorted_column_ = column;
    order_ = order;
    replace(rows_);
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(headings_.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const auto& row = rows_[index.row()];
    const auto& cell = row.cells[index.column()];
    switch (role) {
        case Qt::DisplayRole: return cell.text;
        case Qt::ToolTipRole: return tool_tip(cell.tip.isEmpty() ? cell.text : cell.tip);
        case Qt::FontRole: return row.is_bold && index.column() == 0 ? bold_font() : QVariant();
        case Qt::ForegroundRole: return row.is_muted ? colours().muted : QVariant();
        case kNumberRole: return cell.number ? *cell.number : QVariant();
        case kSpreadRole: return cell.spread;
        default: return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? headings_.value(section) : QVariant();
}

}  // namespace evokernel::ui
