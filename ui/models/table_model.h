#pragma once

#include <QAbstractTableModel>
#include <QColor>

#include <optional>
#include <vector>

namespace evokernel::ui {

/// A small table that is replaced whole, and can be sorted.
class TableModel : public QAbstractTableModel {
public:
    struct Cell {
        QString text;
        std::optional<double> number;  ///< to sort by, and to draw as a bar
        QString tip;                   ///< the text itself if empty
        double spread = 0;
    };

    struct Row {
        std::vector<Cell> cells;
        std::size_t key = 0;  ///< for the owner, to know the row by after sorting
        bool is_bold = false;
        bool is_muted = false;
    };

    explicit TableModel(QStringList headings = {}) : headings_(std::move(headings)) {}

    void replace(std::vector<Row> rows) { replace(headings_, std::move(rows)); }
    void replace(QStringList headings, std::vector<Row> rows);
    const Row& row(int position) const { return rows_[position]; }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    QStringList headings_;
    std::vector<Row> rows_;
    int sorted_column_ = -1;
    Qt::SortOrder order_ = Qt::AscendingOrder;
};

}  // namespace evokernel::ui
