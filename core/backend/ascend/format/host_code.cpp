#include "core/backend/ascend/format/host_code.h"

#include <map>
#include <regex>
#include <set>
#include <utility>

#include "core/backend/ascend/declarations.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

using NameSet = std::set<std::string>;

bool is_at(TokenSpan tokens, std::size_t at, std::string_view text) {
    return at < tokens.size() && tokens[at].text == text;
}

bool follows_scope(TokenSpan tokens, std::size_t at) {
    return is_at(tokens, at - 1, ":") && is_at(tokens, at - 2, ":");
}

std::vector<TokenSpan> directives_in(TokenSpan tokens) {
    std::vector<TokenSpan> directives;
    for (std::size_t start = 0, at = 1; at <= tokens.size(); ++at) {
        if (at < tokens.size() && !tokens[at].starts_line) continue;
        if (tokens[start].text == "#") directives.push_back(tokens.subspan(start, at - start));
        start = at;
    }
    return directives;
}

/// With what follows a closing brace: the `;` of a structure, the further names of `int a{1}, b{2};`, or the
/// body of a constructor.
std::vector<Declaration> whole_declarations(TokenSpan tokens) {
    std::vector<Declaration> joined;
    const auto extend_to = [&](const Token& last) {
        joined.back().whole = {joined.back().whole.data(), &last + 1};
    };
    for (auto& declaration : declarations_in(tokens)) {
        const bool goes_on = declaration.head[0].text == "," || declaration.whole.size() == 2;
        if (goes_on && !joined.empty() && joined.back().whole.back().text == "}")
            extend_to(declaration.whole.back());
        else
            joined.push_back(std::move(declaration));
        auto next = static_cast<std::size_t>(&joined.back().whole.back() - tokens.data()) + 1;
        if (is_at(tokens, next, "{")) {
            next = closing(tokens, next, "}");
            extend_to(tokens[next++]);
        }
        if (is_at(tokens, next, ";")) extend_to(tokens[next]);
    }
    return joined;
}

TokenSpan without_template_head(TokenSpan tokens) {
    return is_at(tokens, 0, "template") && tokens.size() > 1 ? tokens.subspan(closing(tokens, 1, ">") + 1)
                                                             : tokens;
}

/// The names by which other code comes to need it. A member that is defined apart goes by its class's name.
NameSet names_given_by(const Declaration& declaration) {
    const auto tokens = without_template_head(declaration.whole);
    NameSet names;
    bool is_value = false;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        const auto& text = tokens[at].text;
        const auto& next = tokens[at + 1].text;
        if (text == "(" || text == "[") at = closing(tokens, at, text == "(" ? ")" : "]");
        if (text == "{" && !has(declaration.head, "enum")) at = closing(tokens, at, "}");
        if (text == "<" && !is_value) at = closing(tokens, at, ">");
        // A comma in a value may be between a template's arguments.
        const bool starts_name =
            text == "," && (has(declaration.head, "enum") || is_at(tokens, at + 2, "=") ||
                            is_at(tokens, at + 2, "[") || is_at(tokens, at + 2, "{"));
        is_value = text == "=" || (is_value && !starts_name);
        if (is_value || tokens[at].kind != Token::Kind::Word || text.starts_with("__")) continue;
        if (text == "operator") {
            for (const auto& token : declaration.head) {
                if (token.kind == Token::Kind::Word && std::isupper(token.text[0]) != 0)
                    names.insert(token.text);
            }
            break;
        }
        const bool is_type = is_at(tokens, at - 1, "struct") || is_at(tokens, at - 1, "class") ||
                             is_at(tokens, at - 1, "enum");
        if (!is_type && (next.size() != 1 || !contains("=({[,;}", next))) continue;
        names.insert(text);
        if (next != "(" || text == "alignas" || text == "decltype") continue;
        if (follows_scope(tokens, at) && at > 2) names.insert(tokens[at - 3].text);
        break;
    }
    return names;
}

/// Finds the declarations that the entry points name, and those that these name in turn.
class HostCode {
public:
    explicit HostCode(const std::string& source) : source_(source) {
        for (const auto& directive : directives_) {
            if (is_at(directive, 1, "define") && directive.size() > 2) {
                macros_.emplace(directive[2].text, directive.subspan(3));
                if (has(directive, "__aicore__")) device_marks_.insert(directive[2].text);
            }
        }
        for (const auto& declaration : declarations_) {
            namespaces_.insert(declaration.namespaces.begin(), declaration.namespaces.end());
            if (is_import(declaration)) imported_.insert(declaration.head.back().text);
            if (is_import(declaration) || is_for_device(declaration)) continue;
            for (const auto& name : names_given_by(declaration)) givers_.emplace(name, &declaration);
        }
        for (const auto* entry : {"run", "workspace_bytes", "prepare", "prepared_bytes"}) need(entry, {""});
    }

    std::string text() const {
        std::map<std::size_t, std::size_t> gaps;
        const auto drop = [&](TokenSpan tokens) {
            gaps[with_comment_above(tokens.front())] = with_line_end(tokens.back());
        };
        for (const auto& directive : directives_) {
            if (is_at(directive, 1, "include") || is_at(directive, 1, "pragma")) drop(directive);
        }
        for (const auto& declaration : declarations_) {
            const bool is_known_import =
                is_import(declaration) && namespaces_.contains(declaration.head.back().text);
            if (!needed_.contains(&declaration) && !is_known_import) drop(declaration.whole);
            if (needed_.contains(&declaration)) std::ranges::for_each(device_members_of(declaration), drop);
        }
        // Several operators share one library, so none may have a C name.
        for (std::size_t at = 0; at + 2 < code_.size(); ++at) {
            if (code_[at].text == "extern" && code_[at + 1].text == "\"C\"")
                gaps.emplace(code_[at].offset, code_[at + 2].offset);
        }
        std::string text;
        std::size_t copied = 0;
        for (const auto& [start, end] : gaps) {
            if (start > copied) text.append(source_, copied, start - copied);
            if (start >= copied && source_.compare(start, 6, "extern") == 0 && source_[end] == '{')
                text += "extern \"C++\" ";
            copied = std::max(copied, end);
        }
        text = tidied(text + source_.substr(copied)) + "\n";
        for (auto macro = macros_.begin(); macro != macros_.end(); macro = macros_.upper_bound(macro->first))
            text += "#undef " + macro->first + "\n";
        return text;
    }

private:
    static bool is_import(const Declaration& declaration) {
        return is_at(declaration.head, 0, "using") && is_at(declaration.head, 1, "namespace");
    }

    bool is_for_device(const Declaration& declaration) const {
        const auto is_mark = [&](const Token& token) { return device_marks_.contains(token.text); };
        return std::ranges::any_of(declaration.head, is_mark) && !has(declaration.head, "constexpr") &&
               !has(declaration.head, "host");
    }

    /// The host may need a class for its constants alone, and cannot build the functions that are the
    /// device's.
    std::vector<TokenSpan> device_members_of(const Declaration& declaration) const {
        const auto head = without_template_head(declaration.head);
        if (!is_at(head, 0, "struct") && !is_at(head, 0, "class")) return {};
        const auto open = declaration.head.size();
        if (!is_at(declaration.whole, open, "{")) return {};
        const auto close = std::max(closing(declaration.whole, open, "}"), open + 1);
        std::vector<TokenSpan> members;
        for (const auto& member : whole_declarations(declaration.whole.subspan(open + 1, close - open - 1))) {
            const bool has_label = is_at(member.head, 1, ":") && !is_at(member.head, 2, ":");
            if (is_for_device(member)) members.push_back(member.whole.subspan(has_label ? 2 : 0));
        }
        return members;
    }

    /// `name` as it is found in one of the namespaces `within`.
    void need(const std::string& name, const NameSet& within) {
        for (auto [giver, end] = givers_.equal_range(name); giver != end; ++giver) {
            const auto& declaration = *giver->second;
            NameSet seen = imported_;
            std::string home;
            for (const auto& each : declaration.namespaces) {
                if (!each.empty()) seen.insert(home = each);
            }
            if (!within.contains(home) || !needed_.insert(&declaration).second) continue;
            const auto* start = declaration.whole.data();
            for (const auto& member : device_members_of(declaration)) {
                need_all({std::exchange(start, &member.back() + 1), member.data()}, seen);
            }
            need_all({start, &declaration.whole.back() + 1}, seen);
        }
    }

    void need_all(TokenSpan tokens, NameSet seen) {
        for (std::size_t at = 0; at < tokens.size(); ++at) {
            const auto& word = tokens[at].text;
            if (tokens[at].kind != Token::Kind::Word || is_at(tokens, at - 1, ".")) continue;
            if (is_at(tokens, at - 1, "namespace")) seen.insert(word);
            if (follows_scope(tokens, at) && at > 2 && namespaces_.contains(tokens[at - 3].text))
                need(word, {tokens[at - 3].text});
            else
                need(word, seen);
            if (!expanding_.insert(word).second) continue;
            for (auto [macro, end] = macros_.equal_range(word); macro != end; ++macro)
                need_all(macro->second, seen);
            expanding_.erase(word);
        }
    }

    std::size_t with_comment_above(const Token& first) const {
        auto start = first.offset;
        if (!first.starts_line) return start;
        const auto line_start = [&](std::size_t at) { return at == 0 ? 0 : source_.rfind('\n', at - 1) + 1; };
        if (!trim(between(line_start(start), start)).empty()) return start;
        start = line_start(start);
        while (start > 0 && trim(between(line_start(start - 1), start)).starts_with("//"))
            start = line_start(start - 1);
        return start;
    }

    std::size_t with_line_end(const Token& last) const {
        const auto end = std::min(source_.find('\n', end_of(last)), source_.size() - 1) + 1;
        const auto rest = trim(between(end_of(last), end));
        return rest.empty() || rest.starts_with("//") ? end : end_of(last);
    }

    std::string_view between(std::size_t start, std::size_t end) const {
        return std::string_view(source_).substr(start, end - start);
    }

    /// Without the namespaces that are left empty and unnamed, or runs of empty lines.
    static std::string tidied(std::string text) {
        static const std::regex kEmptyNamespace(R"(namespace (\w+) \{\n\}[^\n;{}]*\n)");
        const auto whole = text;
        for (std::sregex_iterator found(whole.begin(), whole.end(), kEmptyNamespace);
             found != std::sregex_iterator(); ++found) {
            if (whole.find(found->str(1)) == whole.rfind(found->str(1)))
                text = replace_all(text, found->str(), "");
        }
        while (contains(text, "\n\n\n")) text = replace_all(text, "\n\n\n", "\n\n");
        return std::string(trim(text));
    }

    const std::string& source_;
    std::vector<Token> tokens_ = tokenise(source_);
    std::vector<TokenSpan> directives_ = directives_in(tokens_);
    std::vector<Token> code_ = without_directives(tokens_);
    std::vector<Declaration> declarations_ = whole_declarations(code_);
    std::multimap<std::string, TokenSpan> macros_;
    std::multimap<std::string, const Declaration*> givers_;
    NameSet device_marks_{"__aicore__", "__global__", "aicore"};
    NameSet namespaces_;
    NameSet imported_{""};  ///< the namespaces whose names all code sees
    NameSet expanding_;
    std::set<const Declaration*> needed_;
};

}  // namespace

std::string host_code_of(const std::string& source) { return HostCode(source).text(); }

}  // namespace evokernel
