#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace evokernel {

/// For a positive `divisor`. C++'s own division rounds a negative amount up.
constexpr std::int64_t divide_down(std::int64_t amount, std::int64_t divisor) {
    return amount / divisor - (amount % divisor < 0 ? 1 : 0);
}

/// Works out a tensor's formula, such as "2*tokens+1" or "8*((tokens+1)/2)", in any type that has sums,
/// products and `divide_down`. `named` gives a size's value, or nothing if there is no such size.
template <class Value, class Named>
class FormulaReader {
public:
    FormulaReader(std::string_view formula, Named named) : rest_(formula), named_(named) {}

    std::optional<Value> read() && {
        auto value = sum();
        return is_sound_ && rest_.empty() ? std::optional(value) : std::nullopt;
    }

private:
    bool take(char symbol) {
        if (!rest_.starts_with(symbol)) return false;
        rest_.remove_prefix(1);
        return true;
    }

    Value sum() {
        Value value = rest_.starts_with('-') ? Value(0) : product();
        while (rest_.starts_with('+') || rest_.starts_with('-')) {
            const bool adds = take('+') || !take('-');
            value += product() * (adds ? 1 : -1);
        }
        return value;
    }

    Value product() {
        auto value = factor();
        while (true) {
            if (take('*')) {
                value *= factor();
            } else if (take('/')) {
                const auto divisor = number_in(word()).value_or(0);
                is_sound_ = is_sound_ && divisor > 0;
                if (is_sound_) value = divide_down(value, divisor);
            } else {
                return value;
            }
        }
    }

    Value factor() {
        if (take('-')) return factor() * -1;
        if (take('(')) {
            auto value = sum();
            is_sound_ = take(')') && is_sound_;
            return value;
        }
        const auto text = word();
        if (const auto number = number_in(text)) return *number;
        const std::optional<Value> value = named_(text);
        is_sound_ = is_sound_ && value.has_value();
        return value.value_or(0);
    }

    std::string_view word() {
        const auto text = rest_.substr(0, rest_.find_first_of("+-*/()"));
        rest_.remove_prefix(text.size());
        return text;
    }

    static std::optional<std::int64_t> number_in(std::string_view text) {
        std::int64_t number = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        return error == std::errc{} && end == text.data() + text.size() ? std::optional(number)
                                                                        : std::nullopt;
    }

    std::string_view rest_;
    Named named_;
    bool is_sound_ = true;
};

/// Nothing if it is no formula over the sizes that `named` knows.
template <class Value, class Named>
std::optional<Value> read_formula(std::string_view formula, Named named) {
    return FormulaReader<Value, Named>(formula, named).read();
}

}  // namespace evokernel
