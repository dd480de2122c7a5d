#include "core/backend/ascend/format/python_strings.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <cctype>
#include <optional>

#include "core/base/files.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

using Strings = std::map<std::string, std::string>;

/// ICU knows the escapes of C, which are Python's. Python keeps the backslash of any other.
std::string unescaped(std::string_view body) {
    const icu::UnicodeString letters(u"abfnrtvxuU01234567\\'\"");
    const auto source = icu::UnicodeString::fromUTF8(body);
    icu::UnicodeString text;
    for (std::int32_t at = 0; at < source.length();) {
        UChar32 code = source[at++];
        if (code == '\\' && source[at] == '\n') {
            ++at;
            continue;
        }
        if (code == '\\' && letters.indexOf(source[at]) >= 0) code = source.unescapeAt(at);
        text.append(code < 0 ? UChar32{'\\'} : code);
    }
    std::string bytes;
    return text.toUTF8String(bytes);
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
