#include "core/backend/source_rules.h"

#include <fnmatch.h>

#include <charconv>
#include <span>

#include "core/backend/self_inclusion.h"
#include "core/backend/tokens.h"

namespace evokernel {
namespace {

using Line = std::span<const Token>;

struct WordRule {
    std::vector<std::string> words;
    std::string_view complaint;
    bool only_if_modelled = false;
};

const std::vector<WordRule>& word_rules() {
    static const std::vector<WordRule> rules{
        {{"asm", "__asm", "__asm__"},
         "inline assembly could make system calls. Use intrinsics or vector extensions"},
        {{"ifunc", "__ifunc__", "weakref", "__weakref__", "symver", "__symver__"},
         "it hides which function is called. Call functions directly"},
        {{"__builtin_return_address", "__builtin_frame_address", "__builtin_dwarf_cfa",
          "__builtin_eh_return"},
         "it reaches into the harness. A kernel needs only its arguments"},
        {{"evokernel_*", "__sanitizer_*", "__tsan_*"},
         "that name belongs to the harness. Use the target's own API"},
        {{"*no_sanitize*", "__builtin_mem*", "memcpy", "memmove", "memset", "vector_size(", "__vector_size__",
          "optimize(", "__optimize__"},
         "it would do work that the device's cost model cannot see. Use DataCopy and the vector calls",
         true},
    };
    return rules;
}

/// A rule's word that ends in a parenthesis is an attribute, and stays free as a variable's name.
std::optional<std::string> check_word(const Target& target, const Token& token,
                                      const std::vector<Token>& all) {
    if (token.kind != Token::Kind::Word) return std::nullopt;
    const auto with_next = &token == &all.back() ? token.text : token.text + (&token + 1)->text.front();
    for (const auto& [words, complaint, only_if_modelled] : word_rules()) {
        if (only_if_modelled && target.latency_kind != LatencyKind::Modelled) continue;
        if (matches_any(words, token.text) || (with_next.ends_with('(') && matches_any(words, with_next)))
            return fmt::format("`{}` is not allowed: {}", token.text, complaint);
    }
    return std::nullopt;
}

/// The host's part of such a file is checked for assembly once its compiler has taken the two apart.
bool may_be_device_assembly(const Target& target, const Token& token) {
    return target.allows_device_assembly && matches_any(word_rules().front().words, token.text);
}

std::optional<std::string> check_directive(const std::vector<std::string>& headers, Line line) {
    if (line.size() < 2 || line[0].text != "#") return std::nullopt;
    const auto& name = line[1].text;
    if (name == "line" || line[1].kind == Token::Kind::Number)
        return "`#line` is not allowed: it hides where code comes from. Remove it";
    if (name != "include" && name != "include_next" && name != "import" && name != "embed")
        return std::nullopt;
    std::string spelled;
    for (const auto& token : line.subspan(2)) spelled += token.text;
    if (spelled == "__FILE_NAME__")
        return "a file may include itself only as a generated one does. Put back its directives with "
               "READING_HELPERS, or put the helpers first";
    const bool is_plain = spelled.size() > 2 && (spelled.front() == '<' || spelled.front() == '"');
    if (is_plain && matches_any(headers, spelled.substr(1, spelled.size() - 2))) return std::nullopt;
    return fmt::format("{} may not be included: a kernel does its own arithmetic. These may: {}", spelled,
                       join(headers, ", "));
}

std::vector<Line> lines_of(const std::vector<Token>& tokens) {
    std::vector<Line> lines;
    for (auto first = tokens.begin(); first != tokens.end();) {
        const auto next =
            std::find_if(first + 1, tokens.end(), [](const Token& token) { return token.starts_line; });
        lines.emplace_back(std::exchange(first, next), next);
    }
    return lines;
}

std::string located(const std::string& file, int line, const std::string& complaint) {
    return fmt::format("{}:{}: {}", file, line, complaint);
}

}  // namespace

std::optional<std::string> broken_rule_in(const Target& target, const std::string& file,
                                          const std::string& source,
                                          const std::vector<std::string>& headers) {
    const auto tokens = tokenise(source);
    for (const auto line : lines_of(tokens)) {
        if (const auto complaint = check_directive(headers, line))
            return located(file, line[0].line, *complaint);
        for (const auto& token : line) {
            if (may_be_device_assembly(target, token)) continue;
            if (const auto complaint = check_word(target, token, tokens))
                return located(file, token.line, *complaint);
        }
    }
    return std::nullopt;
}

std::optional<std::string> broken_source_rule(const Target& target, const std::string& source) {
    for (const auto& [first_line, text] : in_compiled_order(source)) {
        const auto in_place = std::string(static_cast<std::size_t>(first_line - 1), '\n').append(text);
        if (auto rule = broken_rule_in(target, target.candidate_file(), in_place, target.headers))
            return rule;
    }
    return std::nullopt;
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& name) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
        return fnmatch(pattern.c_str(), name.c_str(), FNM_PATHNAME) == 0;
    });
}

bool pastes_tokens(const std::string& source) {
    // The C library's own pasting macros have reserved names.
    const auto tokens = tokenise(source);
    const auto is_paste = [](const Token& a, const Token& b) {
        return (a.text == "#" && b.text == "#") || contains(a.text, "CONCAT");
    };
    return std::ranges::adjacent_find(tokens, is_paste) != tokens.end();
}

bool needs_expansion(const Target& target, const std::string& source) {
    return pastes_tokens(source) || std::ranges::any_of(tokenise(source), [&](const Token& token) {
               return may_be_device_assembly(target, token);
           });
}

std::optional<std::string> broken_rule_after_expansion(const Target& target, const std::string& expanded,
                                                       const ProjectFiles& sources) {
    const auto tokens = tokenise(expanded);
    std::string file;
    int shift = 0;
    for (const auto line : lines_of(tokens)) {
        const auto marked = line.size() >= 3 && line[0].text == "#" ? std::string_view(line[1].text) : "";
        if (int number = 0; std::from_chars(marked.begin(), marked.end(), number).ec == std::errc()) {
            file = fs::path(replace_all(line[2].text, "\"", "")).lexically_normal();
            shift = number - line[0].line - 1;
            continue;
        }
        for (const auto& token : sources.contains(file) ? line : Line{}) {
            if (const auto complaint = check_word(target, token, tokens))
                return located(file, token.line + shift, *complaint);
        }
    }
    return std::nullopt;
}

}  // namespace evokernel
