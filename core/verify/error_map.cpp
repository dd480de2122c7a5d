#include "core/verify/error_map.h"

#include <cmath>
#include <limits>

namespace evokernel {
namespace {

constexpr std::int64_t kMostColumns = 64;
constexpr std::int64_t kMostRows = 24;
constexpr std::size_t kListed = 8;

double size_of_error(const ErrorMap::Element& element) {
    const double error = std::abs(element.actual - element.expected);
    return element.is_unwritten || std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
}

}  // namespace

ErrorMap::ErrorMap(const TensorSpec& tensor) : tensor_(tensor) {
    const std::int64_t columns = tensor.shape.empty() ? 1 : tensor.shape.back();
    const auto rows = element_count(tensor.shape) / columns;
    columns_ = {columns, std::min(columns, kMostColumns)};
    rows_ = {rows, std::min(rows, kMostRows)};
    cells_.resize(static_cast<std::size_t>(rows_.count * columns_.count));
}

void ErrorMap::add(const Element& element) {
    const auto row = rows_.of(element.position / columns_.extent);
    const auto column = columns_.of(element.position % columns_.extent);
    auto& cell = cells_.at(static_cast<std::size_t>(row * columns_.count + column));
    ++cell.wrong;
    cell.unwritten += element.is_unwritten ? 1 : 0;
    cell.not_finite += std::isfinite(element.actual) ? 0 : 1;

    if (first_.size() < kListed) first_.push_back(element);
    const double error = size_of_error(element);
    if (worst_.size() == kListed && error <= size_of_error(worst_.back())) return;
    worst_.insert(std::ranges::upper_bound(worst_, error, std::greater{}, size_of_error), element);
    if (worst_.size() > kListed) worst_.pop_back();
}

char ErrorMap::symbol_at(std::int64_t row, std::int64_t column) const {
    const auto& cell = cells_[static_cast<std::size_t>(row * columns_.count + column)];
    if (cell.wrong == 0) return '.';
    if (2 * cell.unwritten > cell.wrong) return 'U';
    if (2 * cell.not_finite > cell.wrong) return 'N';
    return static_cast<char>('1' + 8 * cell.wrong / (rows_.width(row) * columns_.width(column)));
}

WrongElement ErrorMap::describe(const Element& element) const {
    Shape index(tensor_.shape.size());
    auto position = element.position;
    for (auto axis = index.size(); axis-- > 0; position /= tensor_.shape[axis])
        index[axis] = position % tensor_.shape[axis];
    WrongElement described{format_shape(index), fmt::format("{:.7g}", element.expected), "never written"};
    if (element.is_unwritten) return described;
    described.actual = fmt::format("{:.7g}", element.actual);
    described.error = fmt::format("{:+.3g}", element.actual - element.expected);
    return described;
}

Mismatch ErrorMap::result() const {
    Mismatch mismatch{.tensor = tensor_.name, .shape = tensor_.shape};
    for (const auto& cell : cells_) mismatch.wrong += cell.wrong;
    for (const auto& element : worst_) mismatch.worst.push_back(describe(element));
    for (const auto& element : first_) mismatch.first.push_back(describe(element));
    for (std::int64_t row = 0; row < rows_.count; ++row) {
        auto& line = mismatch.map.emplace_back();
        for (std::int64_t column = 0; column < columns_.count; ++column) line += symbol_at(row, column);
    }
    return mismatch;
}

}  // namespace evokernel
