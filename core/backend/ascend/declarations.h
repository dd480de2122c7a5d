#pragma once

#include <algorithm>
#include <span>

#include "core/backend/tokens.h"

// What a native file declares, as far as its tokens tell.
namespace evokernel {

using TokenSpan = std::span<const Token>;

/// Something declared outside any class or function.
struct Declaration {
    TokenSpan whole;
    TokenSpan head;                       ///< up to its body
    std::vector<std::string> namespaces;  ///< round it, outermost first; "" for a block that hides no name
};

inline std::size_t end_of(const Token& token) { return token.offset + token.text.size(); }
inline bool has(TokenSpan tokens, std::string_view word) {
    return std::ranges::find(tokens, word, &Token::text) != tokens.end();
}

std::vector<Token> without_directives(std::vector<Token> tokens);

/// The bracket that closes the one at `open`, or the last token.
std::size_t closing(TokenSpan tokens, std::size_t open, std::string_view close);

std::vector<Declaration> declarations_in(TokenSpan tokens);

/// Empty if no function is declared.
std::string function_name(TokenSpan head);

}  // namespace evokernel
