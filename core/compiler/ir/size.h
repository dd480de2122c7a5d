#pragma once

#include <fmt/format.h>

#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace evokernel::compiler {

class Size;

/// A whole number that a kernel learns only as it runs: a size that varies, the index of a slice, or a
/// quotient of those.
struct Symbol {
    std::string name;  ///< of its variable in the kernel; a quotient's is the C++ that works it out
    std::int64_t least = 0;
    std::int64_t most = 0;
    std::int64_t unit = 1;     ///< of which it is always a multiple
    bool is_constant = false;  ///< the kernel's source gives it a name, so that it is written once

    std::shared_ptr<const Size> dividend;  ///< of a quotient, which is rounded down; it is never negative
    std::int64_t divisor = 1;

    auto key() const { return std::tie(name, least, most, unit, is_constant); }
    bool operator==(const Symbol& other) const { return key() == other.key(); }
    auto operator<=>(const Symbol& other) const { return key() <=> other.key(); }
};

/// An extent, stride or offset: a polynomial in symbols, and most often just a constant.
class Size {
public:
    Size() = default;
    Size(std::integral auto value) : constant_(static_cast<std::int64_t>(value)) {}
    explicit Size(const Symbol& symbol) : terms_{{{symbol}, 1}} {}

    /// Reads a tensor's formula, such as "2*tokens+1" or "(tokens+1)/2".
    static Size parse(std::string_view formula, const std::map<std::string, Symbol, std::less<>>& symbols);

    bool is_fixed() const { return terms_.empty(); }

    /// Throws Unsupported if it varies.
    std::int64_t fixed() const;

    /// Its value with every symbol at its greatest, which is what schedules are chosen for.
    std::int64_t largest() const;

    /// Bounds that hold for all values of the symbols.
    std::int64_t lower_bound() const;
    std::int64_t upper_bound() const { return -(-*this).lower_bound(); }

    /// Its greatest value, in terms of those symbols that are constants.
    Size at_most() const;
    bool is_multiple_of(std::int64_t unit) const;
    Size with_coefficients_rounded_up(std::int64_t unit) const;

    std::int64_t constant_term() const { return constant_; }
    Size magnitude() const { return largest() < 0 ? -*this : *this; }

    /// As C++, with no parentheses round it. Formatting adds them where they could matter.
    std::string text() const;

    Size& operator+=(const Size& other);
    Size& operator*=(const Size& other);
    friend Size operator+(Size a, const Size& b) { return a += b; }
    friend Size operator*(Size a, const Size& b) { return a *= b; }
    friend Size operator-(const Size& a) { return a * -1; }
    friend Size operator-(Size a, const Size& b) { return a += -b; }

    /// Long division. A remainder of 0 means that `b` divides `a` whatever the symbols are.
    friend Size operator/(const Size& a, const Size& b) { return a.quotient(b); }
    friend Size operator%(const Size& a, const Size& b) { return a - a / b * b; }

    /// Rounded down at each value of the symbols. What `divisor` does not divide becomes a new symbol.
    friend Size divide_down(const Size& amount, std::int64_t divisor) { return amount.rounded_down(divisor); }

    /// Equality holds for all values of the symbols. Order is that at the largest, so it proves nothing.
    friend bool operator==(const Size&, const Size&) = default;
    friend std::weak_ordering operator<=>(const Size& a, const Size& b) {
        return a.largest() <=> b.largest();
    }

private:
    using Monomial = std::vector<Symbol>;  ///< sorted

    static Size term(const Monomial& monomial, std::int64_t coefficient);
    std::pair<Monomial, std::int64_t> leading_term() const;
    Size quotient(const Size& divisor) const;
    Size rounded_down(std::int64_t divisor) const;
    std::optional<std::int64_t> bound_through_dividend() const;

    std::int64_t constant_ = 0;
    std::map<Monomial, std::int64_t> terms_;
};

/// A size for each axis.
using Extents = std::vector<Size>;
using Axes = std::vector<std::size_t>;

Size element_count(std::span<const Size> extents);

/// Row-major strides, in elements.
Extents dense_strides(const Extents& extents);

/// 0, 1, ... up to `end`.
Axes axis_range(std::size_t first, std::size_t end);

/// The listed values, in that order.
Extents pick(const Extents& values, const Axes& order);

constexpr std::int64_t divide_up(std::int64_t amount, std::int64_t unit) {
    return (amount + unit - 1) / unit;
}
constexpr std::int64_t round_up(std::int64_t amount, std::int64_t unit) {
    return divide_up(amount, unit) * unit;
}

}  // namespace evokernel::compiler

template <>
struct fmt::formatter<evokernel::compiler::Size> : formatter<std::string> {
    auto format(const evokernel::compiler::Size& size, format_context& context) const {
        const auto text = size.text();
        return formatter<std::string>::format(text.find(' ') == std::string::npos ? text : "(" + text + ")",
                                              context);
    }
};
