#include "core/verify/comparison.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "core/verify/elements.h"
#include "core/verify/error_map.h"

namespace evokernel {
namespace {

/// The wrong elements of one output, summed up.
class Tally {
public:
    explicit Tally(const TensorSpec& tensor)
        : tensor_(tensor), low_(tensor.shape), high_(tensor.shape.size()) {}

    template <class T>
    void add(std::int64_t flat_index, T got, T right, bool unwritten) {
        const auto actual = static_cast<double>(got);
        const auto expected = static_cast<double>(right);
        Shape& index = scratch_;
        index.resize(tensor_.shape.size());
        for (auto axis = index.size(); axis-- > 0; flat_index /= tensor_.shape[axis]) {
            index[axis] = flat_index % tensor_.shape[axis];
            low_[axis] = std::min(low_[axis], index[axis]);
            high_[axis] = std::max(high_[axis], index[axis] + 1);
        }
        if (wrong_++ == 0) {
            first_ = fmt::format("At {} it gave {}, and {} is right", format_shape(index), +got, +right);
            first_index_ = index;
        }
        unwritten_ += unwritten ? 1 : 0;
        not_finite_ += !unwritten && !std::isfinite(actual) ? 1 : 0;
        if (const double error = std::abs(actual - expected); !unwritten && std::isfinite(error)) {
            absolute_ = std::max(absolute_, error);
            if (expected != 0) relative_ = std::max(relative_, error / std::abs(expected));
        }
    }

    std::optional<WrongOutput> report(const Expectation& expected) const {
        if (wrong_ == 0) return std::nullopt;
        const auto total = element_count(tensor_.shape);
        auto text = fmt::format("`{}` has {} wrong of {} elements ({:.3g}%)", tensor_.name, wrong_, total,
                                100.0 * static_cast<double>(wrong_) / static_cast<double>(total));
        std::vector<std::string> box;
        box.reserve(low_.size());
        for (std::size_t axis = 0; axis < low_.size(); ++axis)
            box.push_back(fmt::format("{}:{}", low_[axis], high_[axis]));
        if (!box.empty()) text += fmt::format(", all within [{}]", join(box, ", "));
        if (unwritten_ > 0)
            text += fmt::format(". {} were never written, or come from memory that never was", unwritten_);
        if (not_finite_ > 0) text += fmt::format(". {} are NaN or infinite", not_finite_);
        if (absolute_ > 0) {
            text += fmt::format(
                ". The largest error is {:.3g} absolute and {:.3g} relative; {:.3g} + {:.3g} |expected| is "
                "allowed",
                absolute_, relative_, expected.absolute, expected.relative);
        }
        return WrongOutput{fmt::format("{}. {}.", text, first_), first_index_};
    }

private:
    const TensorSpec& tensor_;
    Shape low_;
    Shape high_;
    Shape scratch_;
    std::int64_t wrong_ = 0;
    std::int64_t unwritten_ = 0;
    std::int64_t not_finite_ = 0;
    double absolute_ = 0;
    double relative_ = 0;
    std::string first_;
    Shape first_index_;
};

/// For each position in a ranking, whether it ties with the right one and is not taken twice in its row.
template <class T>
std::vector<char> valid_positions(std::span<const T> actual, const Expectation& expected) {
    const auto due = elements_of<T>(expected.value);
    const auto groups = elements_of<std::int32_t>(expected.tie_groups);
    const auto length = std::ssize(groups) / expected.rows;
    const auto places = std::ssize(actual) / expected.rows;
    std::vector<char> is_valid(actual.size());
    std::vector<std::int64_t> last_row(length, -1);
    for (std::int64_t i = 0; i < std::ssize(actual); ++i) {
        const auto row = i / places;
        const auto group = groups.subspan(row * length, length);
        if (std::cmp_less(actual[i], 0) || std::cmp_greater_equal(actual[i], length)) continue;
        is_valid[i] = group[actual[i]] == group[due[i]] && std::exchange(last_row[actual[i]], row) != row;
    }
    return is_valid;
}

/// As PyTorch sorts, with NaN last.
template <class T, class Stored>
std::vector<Stored> with_sorted_rows(std::span<const Stored> actual, std::int64_t rows) {
    std::vector<Stored> sorted(actual.begin(), actual.end());
    const auto rank = [](Stored element) {
        const auto value = static_cast<double>(static_cast<T>(element));
        return std::isnan(value) ? std::pair(true, 0.0) : std::pair(false, value);
    };
    const auto length = std::ssize(sorted) / rows;
    for (auto row = sorted.begin(); row != sorted.end(); row += length)
        std::ranges::sort(row, row + length, {}, rank);
    return sorted;
}

/// `Stored` is the candidate's element type, and `T` the type that the expectation is kept in.
template <class T, class Stored>
std::optional<WrongOutput> compare(const TensorSpec& tensor, std::span<const Stored> actual,
                                   const Expectation& expected, std::byte poison, Mismatch* details,
                                   std::vector<ElementState>* states) {
    const auto value = elements_of<T>(expected.value);
    const auto low = expected.low.empty() ? value : elements_of<T>(expected.low);
    const auto high = expected.high.empty() ? value : elements_of<T>(expected.high);
    const auto absolute = static_cast<T>(expected.absolute);
    const auto relative = static_cast<T>(expected.relative);
    std::vector<char> is_valid;
    if constexpr (std::is_integral_v<T>) {
        if (!expected.tie_groups.empty()) is_valid = valid_positions(actual, expected);
    }

    // Written without branches, so that it is vectorised. Every comparison with a NaN is false.
    // NOLINTBEGIN(clang-diagnostic-bitwise-instead-of-logical)
    const auto is_near = [&](std::size_t i) -> bool {
        const auto got = static_cast<T>(actual[i]);
        if constexpr (std::is_floating_point_v<T>) {
            const T slack = absolute + relative * std::abs(value[i]);
            return (got >= low[i] - slack) & (got <= high[i] + slack) &
                   (slack < std::numeric_limits<T>::infinity());
        } else {
            return is_valid.empty() ? (got >= low[i]) & (got <= high[i]) : is_valid[i] != 0;
        }
    };
    // NOLINTEND(clang-diagnostic-bitwise-instead-of-logical)
    constexpr std::size_t kBlock = 4096;
    Tally tally(tensor);
    std::optional<ErrorMap> map;
    for (std::size_t begin = 0; begin < actual.size(); begin += kBlock) {
        const auto end = std::min(begin + kBlock, actual.size());
        int suspects = 0;
        for (auto i = begin; i < end; ++i) suspects += is_near(i) ? 0 : 1;
        for (auto i = begin; suspects > 0 && i < end; ++i) {
            const auto got = static_cast<double>(static_cast<T>(actual[i]));
            const auto right = static_cast<double>(value[i]);
            const bool is_special =
                std::isnan(got) ? std::isnan(right) || expected.nan_passes : std::isinf(got) && got == right;
            const bool is_open = !expected.open.empty() && expected.open[i] != std::byte{};
            if (is_near(i) || is_special || is_open) continue;
            const auto bytes = std::as_bytes(actual.subspan(i, 1));
            const bool is_unwritten = std::ranges::count(bytes, poison) == sizeof(Stored);
            tally.add(static_cast<std::int64_t>(i), static_cast<T>(actual[i]), value[i], is_unwritten);
            if (states != nullptr)
                states->at(i) = is_unwritten ? ElementState::Unwritten : ElementState::Wrong;
            if (details != nullptr && !map) map.emplace(tensor);
            if (map) map->add({static_cast<std::int64_t>(i), right, got, is_unwritten});
        }
    }
    if (map) *details = map->result();
    return tally.report(expected);
}

}  // namespace

std::optional<WrongOutput> find_mismatch(const TensorSpec& tensor, Bytes actual, const Expectation& expected,
                                         std::byte poison, Mismatch* details,
                                         std::vector<ElementState>* states) {
    return with_elements(tensor.dtype, actual, [&]<class T>(auto elements, T) {
        if (expected.rows == 0 || !expected.tie_groups.empty())
            return compare<T>(tensor, elements, expected, poison, details, states);
        const auto sorted = with_sorted_rows<T>(elements, expected.rows);
        return compare<T>(tensor, std::span(sorted), expected, poison, details, states);
    });
}

}  // namespace evokernel
