#include "ui/inspection/tensor_model.h"

#include <cmath>

#include "ui/widgets/text.h"
#include "ui/widgets/theme.h"

namespace evokernel::ui {
namespace {

constexpr std::int64_t kMostInView = 2048;
constexpr std::int64_t kMapRows = 64;
constexpr std::int64_t kMapColumns = 128;

}  // namespace

TensorGrid::TensorGrid(const ComparedTensor& tensor)
    : tensor(tensor),
      columns(tensor.spec.shape.empty() ? 1 : std::max<std::int64_t>(tensor.spec.shape.back(), 1)),
      rows(std::ssize(tensor.states) / columns) {}

Shape TensorGrid::index_of(std::int64_t element) const {
    Shape index(tensor.spec.shape.size());
    for (auto axis = index.size(); axis-- > 0; element /= tensor.spec.shape[axis])
        index[axis] = element % tensor.spec.shape[axis];
    return index;
}

std::vector<std::string> TensorGrid::map() const {
    const auto height = std::min(rows, kMapRows);
    const auto width = std::min(columns, kMapColumns);
    std::vector<std::string> map(height, std::string(width, '.'));
    for (std::int64_t element = 0; element < rows * columns; ++element) {
        const auto state = tensor.states[element];
        if (state == ElementState::Right) continue;
        auto& cell = map[element / columns * height / rows][element % columns * width / columns];
        if (cell == '.')
            cell = state == ElementState::Unwritten ? 'U' : std::isfinite(tensor.actual[element]) ? '7' : 'N';
    }
    return map;
}

void TensorModel::show_around(const ComparedTensor* tensor, std::int64_t element) {
    beginResetModel();
    grid_.reset();
    rows_ = columns_ = 0;
    if (tensor != nullptr && !tensor->states.empty()) {
        const auto& grid = grid_.emplace(*tensor);
        rows_ = static_cast<int>(std::min(grid.rows, kMostInView));
        columns_ = static_cast<int>(std::min(grid.columns, kMostInView));
        first_row_ = std::clamp<std::int64_t>(element / grid.columns - rows_ / 2, 0, grid.rows - rows_);
        first_column_ =
            std::clamp<std::int64_t>(element % grid.columns - columns_ / 2, 0, grid.columns - columns_);
    }
    endResetModel();
}

std::int64_t TensorModel::element_at(const QModelIndex& index) const {
    return (first_row_ + index.row()) * grid_->columns + first_column_ + index.column();
}

QModelIndex TensorModel::index_of(std::int64_t element) const {
    if (!grid_) return {};
    return index(static_cast<int>(element / grid_->columns - first_row_),
                 static_cast<int>(element % grid_->columns - first_column_));
}

QVariant TensorModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const auto element = element_at(index);
    const auto state = grid_->tensor.states[element];
    const bool is_kernels = side_ == &ComparedTensor::actual;
    const bool is_unwritten = is_kernels && state == ElementState::Unwritten;
    if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    if (role == Qt::BackgroundRole && state != ElementState::Right)
        return colours().tint(is_unwritten ? colours().violet : colours().bad, is_kernels ? 0.25 : 0.08);
    if (role != Qt::DisplayRole) return {};
    const double value = (grid_->tensor.*side_)[element];
    return is_unwritten                            ? "unwritten"
           : is_floating(grid_->tensor.spec.dtype) ? qformat("{:.5g}", value)
                                                   : qformat("{:.0f}", value);
}

QVariant TensorModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole || !grid_) return {};
    if (orientation == Qt::Horizontal) return QString::number(first_column_ + section);
    auto index = grid_->index_of((first_row_ + section) * grid_->columns);
    if (!index.empty()) index.pop_back();
    return qt(format_shape(index)).mid(1).chopped(1);
}

}  // namespace evokernel::ui
