#include "core/backend/ascend/declarations.h"

namespace evokernel {

std::vector<Token> without_directives(std::vector<Token> tokens) {
    std::vector<Token> code;
    bool is_directive = false;
    for (auto& token : tokens) {
        if (token.starts_line) is_directive = token.text == "#";
        if (!is_directive) code.push_back(std::move(token));
    }
    return code;
}

std::size_t closing(TokenSpan tokens, std::size_t open, std::string_view close) {
    int depth = 0;
    for (auto at = open; at < tokens.size(); ++at) {
        depth += tokens[at].text == tokens[open].text ? 1 : tokens[at].text == close ? -1 : 0;
        if (depth == 0) return at;
    }
    return tokens.size() - 1;
}

std::vector<Declaration> declarations_in(TokenSpan tokens) {
    std::vector<Declaration> found;
    std::vector<std::string> namespaces;
    for (std::size_t start = 0, at = 0; at < tokens.size(); ++at) {
        const auto& text = tokens[at].text;
        if (text == "(") at = closing(tokens, at, ")");
        if (text != ";" && text != "{" && text != "}") continue;
        const auto head = tokens.subspan(start, at - start);
        if (text == "{" && (has(head, "namespace") || (head.size() == 2 && head[0].text == "extern"))) {
            namespaces.push_back(head.size() > 1 && head[0].text == "namespace" ? head.back().text : "");
        } else {
            if (text == "{") at = closing(tokens, at, "}");
            if (!head.empty()) found.push_back({tokens.subspan(start, at + 1 - start), head, namespaces});
            if (text == "}" && !namespaces.empty()) namespaces.pop_back();
        }
        start = at + 1;
    }
    return found;
}

std::string function_name(TokenSpan head) {
    for (std::size_t at = 0; at + 1 < head.size(); ++at) {
        if (head[at + 1].text == "(" && !head[at].text.starts_with("__")) return head[at].text;
    }
    return "";
}

}  // namespace evokernel
