#include "core/compiler/ir/size.h"

#include <algorithm>
#include <numeric>

#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/compiler/ir/unsupported.h"
#include "core/domain/formula.h"

namespace evokernel::compiler {
namespace {

std::int64_t product_of(const std::vector<Symbol>& symbols, std::int64_t Symbol::* end) {
    std::int64_t product = 1;
    for (const auto& symbol : symbols) product *= symbol.*end;
    return product;
}

}  // namespace

Size Size::parse(std::string_view formula, const std::map<std::string, Symbol, std::less<>>& symbols) {
    auto size = read_formula<Size>(formula, [&](std::string_view name) {
        const auto symbol = symbols.find(name);
        return symbol == symbols.end() ? std::nullopt : std::optional(Size(symbol->second));
    });
    if (!size) throw Unsupported("the built-in generator cannot read the size `{}`", formula);
    return std::move(*size);
}

std::int64_t Size::fixed() const {
    if (!is_fixed())
        throw Unsupported("the built-in generator needs a fixed size where the task has {}", text());
    return constant_;
}

std::int64_t Size::largest() const {
    auto value = constant_;
    for (const auto& [symbols, coefficient] : terms_)
        value += coefficient * product_of(symbols, &Symbol::most);
    return value;
}

std::int64_t Size::lower_bound() const {
    auto value = constant_;
    for (const auto& [symbols, coefficient] : terms_)
        value += coefficient * product_of(symbols, coefficient > 0 ? &Symbol::least : &Symbol::most);
    return std::max(value, bound_through_dividend().value_or(value));
}

/// A quotient follows its dividend: `n - 2 * (n / 2)` is 0 or 1, however far apart the ends of `n` are.
std::optional<std::int64_t> Size::bound_through_dividend() const {
    const Symbol* found = nullptr;
    for (const auto& [symbols, coefficient] : terms_) {
        for (const auto& symbol : symbols) {
            if (symbol.dividend) found = &symbol;
        }
    }
    if (found == nullptr) return std::nullopt;
    const auto divisor = found->divisor;
    Size multiple = constant_ * divisor;  // at most `divisor` times this size
    for (const auto& [symbols, coefficient] : terms_) {
        auto others = symbols;
        if (const auto place = std::ranges::find(others, *found); place != others.end()) {
            others.erase(place);
            multiple += term(others, coefficient) * (*found->dividend - (coefficient > 0 ? divisor - 1 : 0));
        } else {
            multiple += term(symbols, coefficient * divisor);
        }
    }
    return -evokernel::divide_down(-multiple.lower_bound(), divisor);
}

Size Size::at_most() const {
    Size sum = constant_;
    for (const auto& [symbols, coefficient] : terms_) {
        Size product = coefficient;
        for (const auto& symbol : symbols)
            product *= symbol.is_constant ? Size(symbol) : Size(coefficient > 0 ? symbol.most : symbol.least);
        sum += product;
    }
    return sum;
}

Size Size::with_coefficients_rounded_up(std::int64_t unit) const {
    Size sum = round_up(constant_, unit);
    for (const auto& [symbols, coefficient] : terms_) sum += term(symbols, round_up(coefficient, unit));
    return sum;
}

bool Size::is_multiple_of(std::int64_t unit) const {
    return constant_ % unit == 0 && std::ranges::all_of(terms_, [&](const auto& entry) {
               return entry.second * product_of(entry.first, &Symbol::unit) % unit == 0;
           });
}

std::string Size::text() const {
    std::vector<std::string> parts;
    for (const auto& [symbols, coefficient] : terms_) {
        auto factors = mapped(symbols, &Symbol::name);
        if (coefficient != 1) factors.push_back(std::to_string(coefficient));
        parts.push_back(join(factors, " * "));
    }
    if (constant_ != 0 || parts.empty()) parts.push_back(std::to_string(constant_));
    return replace_all(join(parts, " + "), "+ -", "- ");
}

Size& Size::operator+=(const Size& other) {
    constant_ += other.constant_;
    if (other.is_fixed()) return *this;
    for (const auto& [symbols, coefficient] : other.terms_) terms_[symbols] += coefficient;
    std::erase_if(terms_, [](const auto& entry) { return entry.second == 0; });
    return *this;
}

Size& Size::operator*=(const Size& other) {
    if (is_fixed() && other.is_fixed()) {
        constant_ *= other.constant_;
        return *this;
    }
    const auto all_terms = [](const Size& size) {
        auto all = size.terms_;
        all[{}] = size.constant_;
        return all;
    };
    Size product;
    for (const auto& [ours, our_coefficient] : all_terms(*this)) {
        for (const auto& [theirs, their_coefficient] : all_terms(other)) {
            Monomial both;
            std::ranges::merge(ours, theirs, std::back_inserter(both));
            product += term(both, our_coefficient * their_coefficient);
        }
    }
    return *this = product;
}

Size Size::term(const Monomial& monomial, std::int64_t coefficient) {
    if (monomial.empty() || coefficient == 0) return coefficient;
    Size size;
    size.terms_[monomial] = coefficient;
    return size;
}

std::pair<Size::Monomial, std::int64_t> Size::leading_term() const {
    if (is_fixed()) return {{}, constant_};
    return *std::ranges::max_element(terms_, {}, [](const auto& entry) { return entry.first.size(); });
}

Size Size::quotient(const Size& divisor) const {
    if (is_fixed() && divisor.is_fixed()) return constant_ / divisor.constant_;
    const auto [lead, lead_coefficient] = divisor.leading_term();
    Size result;
    for (auto rest = *this; rest != 0;) {
        const auto [symbols, coefficient] = rest.leading_term();
        if (std::ranges::includes(symbols, lead) && coefficient / lead_coefficient != 0) {
            Monomial others;
            std::ranges::set_difference(symbols, lead, std::back_inserter(others));
            const auto part = term(others, coefficient / lead_coefficient);
            result += part;
            rest = rest - part * divisor;
        } else {
            rest = rest - term(symbols, coefficient);
        }
    }
    return result;
}

/// Equal quotients should be one symbol however they were reached, so the dividend is made as small as it can
/// be.
Size Size::rounded_down(std::int64_t divisor) const {
    Size whole = evokernel::divide_down(constant_, divisor);
    for (const auto& [symbols, coefficient] : terms_)
        whole += term(symbols, evokernel::divide_down(coefficient, divisor));
    const auto rest = *this - whole * divisor;
    if (rest.is_fixed()) return whole;

    auto common = divisor;
    for (const auto& [symbols, coefficient] : rest.terms_) common = std::gcd(common, coefficient);
    if (common > 1)
        return whole +
               ((rest - rest.constant_) / common + rest.constant_ / common).rounded_down(divisor / common);

    for (const auto& [symbols, coefficient] : rest.terms_) {
        const auto& inner = symbols.front();
        if (symbols.size() == 1 && coefficient == 1 && inner.dividend)
            return whole + (*inner.dividend + (rest - Size(inner)) * inner.divisor)
                               .rounded_down(inner.divisor * divisor);
    }
    return whole + Size(Symbol{.name = fmt::format("({} / {})", rest, divisor),
                               .least = rest.lower_bound() / divisor,
                               .most = rest.largest() / divisor,
                               .dividend = std::make_shared<const Size>(rest),
                               .divisor = divisor});
}

Size element_count(std::span<const Size> extents) {
    return std::accumulate(extents.begin(), extents.end(), Size(1), std::multiplies{});
}

Extents dense_strides(const Extents& extents) {
    Extents strides(extents.size(), 1);
    for (auto axis = extents.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * extents[axis];
    return strides;
}

Axes axis_range(std::size_t first, std::size_t end) {
    Axes axes(end - first);
    std::iota(axes.begin(), axes.end(), first);
    return axes;
}

Extents pick(const Extents& values, const Axes& order) {
    return mapped(order, [&](std::size_t axis) { return values[axis]; });
}

}  // namespace evokernel::compiler
