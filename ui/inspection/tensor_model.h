#pragma once

#include <QAbstractTableModel>

#include "core/domain/inspection.h"

namespace evokernel::ui {

/// A tensor as rows by its last axis.
struct TensorGrid {
    explicit TensorGrid(const ComparedTensor& tensor);

    Shape index_of(std::int64_t element) const;

    /// In the form of Mismatch::map. It reads every element.
    std::vector<std::string> map() const;

    const ComparedTensor& tensor;
    std::int64_t columns;
    std::int64_t rows;
};

/// One side of a compared tensor. A view cannot take millions of rows, so it has those around one element.
class TensorModel : public QAbstractTableModel {
public:
    explicit TensorModel(std::vector<double> ComparedTensor::* side) : side_(side) {}

    /// `tensor` may be null, and must last until the next call.
    void show_around(const ComparedTensor* tensor, std::int64_t element);

    std::int64_t element_at(const QModelIndex& index) const;
    QModelIndex index_of(std::int64_t element) const;

    int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : rows_; }
    int columnCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : columns_; }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::vector<double> ComparedTensor::* side_;
    std::optional<TensorGrid> grid_;
    std::int64_t first_row_ = 0;
    std::int64_t first_column_ = 0;
    int rows_ = 0;
    int columns_ = 0;
};

}  // namespace evokernel::ui
