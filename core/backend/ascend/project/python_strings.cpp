#include "core/backend/ascend/project/python_strings.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "core/base/files.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

using Strings = std::map<std::string, std::string>;

void append_utf8(std::string& text, unsigned code) {
    const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>((more == 0 ? 0 : 0xFF80 >> more) | code >> (6 * more));
    for (int i = more - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

std::string unescaped(std::string_view body) {
    constexpr std::string_view kLetters = "abfnrtv\\'\"";
    constexpr std::string_view kMeanings = "\a\b\f\n\r\t\v\\'\"";
    std::string text;
    for (std::size_t at = 0; at < body.size(); ++at) {
        if (body[at] != '\\' || at + 1 == body.size()) {
            text += body[at];
            continue;
        }
        const char letter = body[++at];
        const bool is_octal = letter >= '0' && letter <= '7';
        const std::size_t width = is_octal        ? 3
                                  : letter == 'x' ? 2
                                  : letter == 'u' ? 4
                                  : letter == 'U' ? 8
                                                  : 0;
        const auto digits = body.substr(is_octal ? at : at + 1, width);
        unsigned code = 0;
        const auto* end = std::from_chars(digits.begin(), digits.end(), code, is_octal ? 8 : 16).ptr;
        if (end != digits.begin()) {
            append_utf8(text, code);
            at = static_cast<std::size_t>(end - body.begin()) - 1;
        } else if (const auto known = kLetters.find(letter); known != std::string_view::npos) {
            text += kMeanings[known];
        } else if (letter != '\n') {
            text.append({'\\', letter});
        }
    }
    return text;
}

class Parser {
public:
    explicit Parser(std::string_view text) : rest_(text) {}

    Strings parse() {
        while (!rest_.empty()) {
            const auto line = rest_;
            if (!assignment()) rest_ = line;
            skip_line();
        }
        return strings_;
    }

private:
    bool take(std::string_view text) {
        if (!rest_.starts_with(text)) return false;
        rest_.remove_prefix(text.size());
        return true;
    }
    void skip_line() { rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size() - 1) + 1); }

    bool take_comment() {
        if (depth_ == 0 || !rest_.starts_with('#')) return false;
        skip_line();
        return true;
    }

    void skip_space() {
        while (take(" ") || take("\t") || take("\\\n") || (depth_ > 0 && take("\n")) || take_comment()) {
        }
    }

    std::string name() {
        const auto is_part = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
        std::string word(rest_.begin(), std::ranges::find_if_not(rest_, is_part));
        take(word);
        return word;
    }

    bool assignment() {
        depth_ = 0;
        const auto target = name();
        skip_space();
        if (take(": str") || take(":str")) skip_space();
        const bool appends = take("+=");
        if (target.empty() || !(appends || take("="))) return false;
        const auto value = sum();
        if (value) strings_[target] = (appends ? std::move(strings_[target]) : "") + *value;
        return value.has_value();
    }

    std::optional<std::string> sum() {
        auto total = term();
        while (total) {
            skip_space();
            const auto before = rest_;
            const bool must_go_on = take("+");
            const auto next = term();
            if (next) {
                *total += *next;
            } else {
                rest_ = before;
                return must_go_on ? std::nullopt : total;
            }
        }
        return total;
    }

    std::optional<std::string> term() {
        constexpr int kDeepest = 50;
        skip_space();
        if (depth_ < kDeepest && take("(")) {
            ++depth_;
            const auto inner = sum();
            --depth_;
            return take(")") ? inner : std::nullopt;
        }
        const auto word = name();
        if (rest_.starts_with('"') || rest_.starts_with('\'')) {
            if (word == "r" || word == "R") return std::string(quoted());
            if (word.empty() || word == "u") return unescaped(quoted());
            return std::nullopt;
        }
        const auto known = strings_.find(word);
        if (known == strings_.end() || known->second.size() > copy_allowance_) return std::nullopt;
        copy_allowance_ -= known->second.size();
        return known->second;
    }

    /// A literal that is never closed, as in a reply that was cut short, ends with its line or its code
    /// fence.
    std::string_view quoted() {
        const std::string triple(3, rest_.front());
        const auto quote = rest_.starts_with(triple) ? triple : triple.substr(2);
        take(quote);
        std::size_t end = 0;
        while (end < rest_.size() && !rest_.substr(end).starts_with(quote)) end += rest_[end] == '\\' ? 2 : 1;
        if (end >= rest_.size()) end = rest_.find(quote == triple ? "\n```" : "\n");
        const auto body = rest_.substr(0, end);
        take(body);
        take(quote);
        return body;
    }

    std::string_view rest_;
    int depth_ = 0;
    std::size_t copy_allowance_ = kTextFileLimit;  ///< forty lines of `a = a + a` would fill any memory
    Strings strings_;
};

}  // namespace

Strings python_strings(std::string_view text) {
    const auto plain = replace_all(std::string(text), "\r\n", "\n");
    return Parser(plain).parse();
}

}  // namespace evokernel
