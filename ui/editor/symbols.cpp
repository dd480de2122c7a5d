#include "ui/editor/symbols.h"

#include <algorithm>
#include <set>

#include "core/backend/tokens.h"
#include "core/base/text.h"
#include "ui/widgets/text.h"

namespace evokernel::ui {
namespace {

using Tokens = std::vector<Token>;

bool is_name_token(const Token& token) {
    static const std::set<std::string_view> keywords{"if",     "for",           "while",  "switch",
                                                     "return", "constexpr",     "else",   "case",
                                                     "new",    "__attribute__", "sizeof", "catch"};
    return token.kind == Token::Kind::Word && !keywords.contains(token.text);
}

/// The place of the bracket that closes the one at `open`, or the end.
std::size_t closing_of(const Tokens& tokens, std::size_t open) {
    for (int depth = 0; open < tokens.size(); ++open) {
        depth += tokens[open].text == "(" ? 1 : tokens[open].text == ")" ? -1 : 0;
        if (depth == 0) break;
    }
    return open;
}

/// Whether a type ends just before this name, and nothing else of its statement.
bool is_declared_at(const Tokens& tokens, std::size_t place) {
    auto before = place;
    while (before > 0 && (tokens[before - 1].text == "*" || tokens[before - 1].text == "&")) --before;
    if (before == 0) return false;
    const auto& type = tokens[before - 1];
    // A product has a space before its star, and a comparison before its sign.
    const auto touches = [&](std::size_t left) {
        return tokens[left].offset + tokens[left].text.size() == tokens[left + 1].offset;
    };
    if (before != place && !touches(before - 1) && !touches(place - 1)) return false;
    return is_name_token(type) ||
           (type.text == ">" && before > 1 && tokens[before - 2].text != "-" && touches(before - 2));
}

}  // namespace

std::vector<Symbol> symbols_in(std::string_view source) {
    std::vector<Symbol> symbols;
    for (int line = 1; const auto text : split(source, '\n')) {
        if (text.starts_with("//// ")) symbols.push_back({"", std::string(text.substr(5)), line});
        ++line;
    }
    const auto tokens = tokenise(source);
    for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
        const auto& name = tokens[i];
        if (!is_name_token(name)) continue;
        const auto& before = tokens[i - 1].text;
        const auto& after = tokens[i + 1].text;
        if ((before == "class" || before == "struct") && (after == "{" || after == ":"))
            symbols.push_back({name.text, before + " " + name.text, name.line});
        if (after != "(" || before == "," || (before == ":" && (i < 2 || tokens[i - 2].text != ":")))
            continue;
        const auto close = closing_of(tokens, i + 1);
        auto body = close + 1;
        while (body < tokens.size() && (tokens[body].text == "const" || tokens[body].text == "noexcept"))
            ++body;
        if (body >= tokens.size() || tokens[body].text != "{") continue;
        const auto heading = source.substr(name.offset, tokens[close].offset + 1 - name.offset);
        symbols.push_back({name.text, qt(heading).simplified().toStdString(), name.line});
    }
    std::ranges::stable_sort(symbols, {}, &Symbol::line);
    return symbols;
}

std::optional<int> declaration_of(std::string_view source, std::string_view name, int from) {
    const auto tokens = tokenise(source);
    std::optional<int> found;
    for (std::size_t i = 0; i < tokens.size() && (!found || tokens[i].line <= from); ++i) {
        if (tokens[i].text == name && is_declared_at(tokens, i)) found = tokens[i].line;
    }
    return found;
}

std::optional<OpenCall> open_call_in(std::string_view text) {
    std::vector<OpenCall> open;
    std::string name;
    int angles = 0;
    for (const auto& token : tokenise(text)) {
        const auto& word = token.text;
        if (word == "(" || word == "{" || word == "[") open.push_back({word == "(" ? name : ""});
        if (!open.empty() && (word == ")" || word == "}" || word == "]")) open.pop_back();
        // The arguments of a template follow its name with no space.
        const bool opens_angle = word == "<" && !name.empty() && text[token.offset - 1] != ' ';
        const bool is_in_angles = angles > 0 || opens_angle;
        angles = word == ";" || word == "(" || word == ")" ? 0
                                                           : angles + (opens_angle                 ? 1
                                                                       : word == ">" && angles > 0 ? -1
                                                                                                   : 0);
        if (is_in_angles) continue;
        if (!open.empty() && word == ",") ++open.back().argument;
        name = is_name_token(token) ? word : "";
    }
    return open.empty() || open.back().name.empty() ? std::nullopt : std::optional(open.back());
}

}  // namespace evokernel::ui
