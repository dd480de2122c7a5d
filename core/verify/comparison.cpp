#include "core/verify/comparison.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>

#include "core/verify/error_map.h"

namespace evokernel {
namespace {

struct BFloat16 {
    std::uint16_t bits;
    explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

struct Float16 {
    std::uint16_t bits;
    explicit operator float() const {
        // Shifted into a float's fields the value is 2^112 too small, subnormals included.
        const std::uint32_t magnitude = bits & 0x7FFFU;
        const auto shifted = std::bit_cast<float>(magnitude << 13 | (magnitude >= 0x7C00U ? 0x7F800000U : 0));
        return ((bits & 0x8000U) != 0 ? -0x1p112F : 0x1p112F) * shifted;
    }
};

template <class T>
std::span<const T> elements_of(Bytes bytes) {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// The wrong elements of one output, summed up.
class Tally {
public:
    explicit Tally(const TensorSpec& tensor)
        : tensor_(tensor), low_(tensor.shape), high_(tensor.shape.size()) {}

    void add(std::int64_t flat_index, double actual, double expected, bool unwritten) {
        Shape& index = scratch_;
        index.resize(tensor_.shape.size());
        for (auto axis = index.size(); axis-- > 0; flat_index /= tensor_.shape[axis]) {
            index[axis] = flat_index % tensor_.shape[axis];
            low_[axis] = std::min(low_[axis], index[axis]);
            high_[axis] = std::max(high_[axis], index[axis] + 1);
        }
        if (wrong_++ == 0)
            first_ = fmt::format("At {} it gave {:.7g}, and {:.7g} is right", format_shape(index), actual,
                                 expected);
        unwritten_ += unwritten ? 1 : 0;
        not_finite_ += !unwritten && !std::isfinite(actual) ? 1 : 0;
        if (const double error = std::abs(actual - expected); !unwritten && std::isfinite(error)) {
            absolute_ = std::max(absolute_, error);
            if (expected != 0) relative_ = std::max(relative_, error / std::abs(expected));
        }
    }

    std::optional<std::string> report(const Expectation& expected) const {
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
        return fmt::format("{}. {}.", text, first_);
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
};

/// `Stored` is the candidate's element type, and `T` the type that the expectation is kept in.
template <class Stored, class T = Stored>
std::optional<std::string> compare(const TensorSpec& tensor, Bytes actual_bytes, const Expectation& expected,
                                   std::byte poison, Mismatch* details) {
    const auto actual = elements_of<Stored>(actual_bytes);
    const auto value = elements_of<T>(expected.value);
    const auto low = expected.low.empty() ? value : elements_of<T>(expected.low);
    const auto high = expected.high.empty() ? value : elements_of<T>(expected.high);
    const auto absolute = static_cast<T>(expected.absolute);
    const auto relative = static_cast<T>(expected.relative);

    // Written without branches, so that it is vectorised. Every comparison with a NaN is false.
    // NOLINTBEGIN(clang-diagnostic-bitwise-instead-of-logical)
    const auto is_near = [&](std::size_t i) -> bool {
        const auto got = static_cast<T>(actual[i]);
        if constexpr (std::is_floating_point_v<T>) {
            const T slack = absolute + relative * std::abs(value[i]);
            return (got >= low[i] - slack) & (got <= high[i] + slack) &
                   (slack < std::numeric_limits<T>::infinity());
        } else {
            return (got == value[i]) | (got == low[i]) | (got == high[i]);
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
            const bool same_special =
                !std::isfinite(right) && (got == right || (std::isnan(got) && std::isnan(right)));
            if (is_near(i) || same_special) continue;
            const auto bytes = actual_bytes.subspan(i * sizeof(Stored), sizeof(Stored));
            const bool is_unwritten = std::ranges::count(bytes, poison) == sizeof(Stored);
            tally.add(static_cast<std::int64_t>(i), got, right, is_unwritten);
            if (details != nullptr && !map) map.emplace(tensor);
            if (map) map->add({static_cast<std::int64_t>(i), right, got, is_unwritten});
        }
    }
    if (map) *details = map->result();
    return tally.report(expected);
}

}  // namespace

std::optional<std::string> find_mismatch(const TensorSpec& tensor, Bytes actual, const Expectation& expected,
                                         std::byte poison, Mismatch* details) {
    switch (tensor.dtype) {
        case DType::Float32: return compare<float>(tensor, actual, expected, poison, details);
        case DType::Float64: return compare<double>(tensor, actual, expected, poison, details);
        case DType::Float16: return compare<Float16, float>(tensor, actual, expected, poison, details);
        case DType::BFloat16: return compare<BFloat16, float>(tensor, actual, expected, poison, details);
        case DType::Int64: return compare<std::int64_t>(tensor, actual, expected, poison, details);
        case DType::Int32: return compare<std::int32_t>(tensor, actual, expected, poison, details);
        case DType::Int16: return compare<std::int16_t>(tensor, actual, expected, poison, details);
        case DType::Int8: return compare<std::int8_t>(tensor, actual, expected, poison, details);
        default: return compare<std::uint8_t>(tensor, actual, expected, poison, details);
    }
}

}  // namespace evokernel
