#include "core/backend/tokens.h"

#include <algorithm>
#include <cctype>

namespace evokernel {
namespace {

bool is_word_character(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || (c & 0x80) != 0;
}
bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Reads characters as the compiler does, stepping over backslash-newline.
class Reader {
public:
    explicit Reader(std::string_view source) : source_(source) { skip_continuations(); }

    bool at_end() const { return offset_ >= source_.size(); }
    std::size_t offset() const { return offset_; }
    int line() const { return line_; }
    char peek() const { return at_end() ? '\0' : source_[offset_]; }

    char take() {
        const char c = peek();
        advance_to(offset_ + 1);
        return c;
    }
    bool take_if(std::string_view text) {
        auto ahead = *this;
        if (!std::ranges::all_of(text, [&](char c) { return ahead.take() == c; })) return false;
        *this = ahead;
        return true;
    }
    /// From the opening quote. Inside a raw string a backslash is only a backslash.
    void skip_raw_string() {
        const auto open = std::min(source_.find('(', offset_), source_.size());
        const auto closing = ")" + std::string(source_.substr(offset_ + 1, open - offset_ - 1)) + "\"";
        advance_to(std::min(source_.find(closing, open), source_.size()) + closing.size());
    }

private:
    void advance_to(std::size_t offset) {
        for (; offset_ < std::min(offset, source_.size()); ++offset_)
            line_ += source_[offset_] == '\n' ? 1 : 0;
        skip_continuations();
    }
    void skip_continuations() {
        while (peek() == '\\') {
            const auto next = source_.find_first_not_of(" \t\f\v", offset_ + 1);
            if (next == std::string_view::npos || source_[next] != '\n') return;
            offset_ = next + 1;
            ++line_;
        }
    }

    std::string_view source_;
    std::size_t offset_ = 0;
    int line_ = 1;
};

void read_quoted(Reader& reader, Token& token) {
    token.kind = Token::Kind::Literal;
    const char quote = reader.take();
    token.text += quote;
    while (!reader.at_end() && reader.peek() != '\n') {
        const char c = reader.take();
        token.text += c;
        if (c == quote) return;
        if (c == '\\') token.text += reader.take();
    }
}

void read_word_or_number(Reader& reader, Token& token) {
    token.kind = is_digit(reader.peek()) ? Token::Kind::Number : Token::Kind::Word;
    const auto continues_number = [&] {
        auto ahead = reader;
        const char c = ahead.take();
        return token.kind == Token::Kind::Number &&
               (c == '.' || (c == '\'' && is_word_character(ahead.peek())));
    };
    while (is_word_character(reader.peek()) || continues_number()) token.text += reader.take();
    const auto& text = token.text;
    if (reader.peek() == '"' &&
        (text == "R" || text == "u8R" || text == "uR" || text == "UR" || text == "LR")) {
        token.kind = Token::Kind::Literal;
        reader.skip_raw_string();
    }
}

}  // namespace

std::vector<Token> tokenise(std::string_view source) {
    std::vector<Token> tokens;
    bool starts_line = true;
    for (Reader reader(source); !reader.at_end();) {
        if (std::isspace(static_cast<unsigned char>(reader.peek())) != 0) {
            starts_line = reader.take() == '\n' || starts_line;
        } else if (reader.take_if("//")) {
            while (!reader.at_end() && reader.peek() != '\n') reader.take();
        } else if (reader.take_if("/*")) {
            while (!reader.at_end() && !reader.take_if("*/")) reader.take();
        } else {
            Token token{.offset = reader.offset(), .line = reader.line(), .starts_line = starts_line};
            starts_line = false;
            if (reader.peek() == '"' || reader.peek() == '\'')
                read_quoted(reader, token);
            else if (is_word_character(reader.peek()))
                read_word_or_number(reader, token);
            else
                token.text = reader.take_if("%:") ? '#' : reader.take();
            tokens.push_back(std::move(token));
        }
    }
    return tokens;
}

}  // namespace evokernel
