#include "core/backend/self_inclusion.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/backend/tokens.h"
#include "core/base/text.h"
#include "core/domain/parted_source.h"

namespace evokernel {
namespace {

constexpr std::string_view kReadingHelpers = "READING_HELPERS";

struct Directive {
    std::string spelled;  ///< its tokens after the `#`, each followed by a space
    int line = 0;
    std::size_t begin = 0;
    std::size_t end = 0;  ///< of its last token

    bool opens_condition() const { return spelled.starts_with("if"); }
};

std::vector<Directive> directives_in(const std::vector<Token>& tokens) {
    std::vector<Directive> directives;
    bool is_inside = false;
    for (const auto& token : tokens) {
        if (token.starts_line) is_inside = token.text == "#";
        if (!is_inside) continue;
        if (token.starts_line)
            directives.push_back({.line = token.line, .begin = token.offset});
        else
            directives.back().spelled += token.text + " ";
        directives.back().end = token.offset + token.text.size();
    }
    return directives;
}

struct InclusionFrame {
    Directive opening;
    Directive inclusion;
    Directive before_helpers;
    Directive closing;
};

/// Whether the next line starts afresh: in no comment, and continuing nothing.
bool ends_plainly(std::string_view source, const Directive& directive) {
    const auto line = source.substr(directive.begin, source.find('\n', directive.begin) - directive.begin);
    if (directive.end - directive.begin > line.size() || contains(line, "\\")) return false;
    const auto rest = trim(line.substr(directive.end - directive.begin));
    return rest.empty() || rest.starts_with("//");
}

std::optional<InclusionFrame> frame_of(std::string_view source) {
    if (!contains(source, kReadingHelpers)) return std::nullopt;
    const auto tokens = tokenise(source);
    const auto all = directives_in(tokens);
    const auto opening =
        std::ranges::find(all, fmt::format("ifndef {} ", kReadingHelpers), &Directive::spelled);
    if (all.end() - opening < 3 || opening[1].spelled != fmt::format("define {} ", kReadingHelpers) ||
        std::ranges::count(tokens, kReadingHelpers, &Token::text) != 2)
        return std::nullopt;
    const auto& inclusion = opening[2];
    const bool is_itself =
        inclusion.spelled == "include __FILE_NAME__ " || inclusion.spelled.starts_with("include \"kernel.");
    if (!is_itself || inclusion.line != opening->line + 2) return std::nullopt;

    std::vector<Directive> branches;
    int depth = 0;
    for (auto each = opening + 3; each != all.end() && depth >= 0; ++each) {
        depth += each->opens_condition() ? 1 : each->spelled == "endif " ? -1 : 0;
        if (depth < 0 || (depth == 0 && each->spelled.starts_with("el"))) branches.push_back(*each);
    }
    if (depth >= 0 || branches.size() != 2 || branches[0].spelled != "else ") return std::nullopt;
    for (const auto& directive : {inclusion, branches[0], branches[1]}) {
        if (!ends_plainly(source, directive)) return std::nullopt;
    }
    return InclusionFrame{*opening, inclusion, branches[0], branches[1]};
}

}  // namespace

std::vector<SourceLineRange> in_compiled_order(std::string_view source) {
    const auto frame = frame_of(source);
    if (!frame) return {{1, source}};
    const auto between = [&](const Directive& before, std::size_t end) {
        const auto begin = std::min(source.find('\n', before.end), source.size() - 1) + 1;
        return SourceLineRange{before.line + 1, source.substr(begin, end - begin)};
    };
    return {{1, source.substr(0, frame->opening.begin)},
            between(frame->before_helpers, frame->closing.begin),
            between(frame->inclusion, frame->before_helpers.begin),
            between(frame->closing, source.size())};
}

std::string helpers_first(std::string_view source, std::string_view file) {
    const auto ranges = in_compiled_order(source);
    if (ranges.size() == 1) return std::string(source);
    std::string text;
    for (const auto& range : ranges) {
        if (!file.empty()) text += fmt::format("#line {} \"{}\"\n", range.first_line, file);
        text += fmt::format("{}\n", range.text);
    }
    return text;
}

std::string portable_source(std::string_view source, std::string_view file) {
    const auto frame = frame_of(source);
    // Code outside the layout would be read twice.
    if (!frame || !PartedSource::read(source)) return helpers_first(source);
    return fmt::format("{}#include \"{}\"{}", source.substr(0, frame->inclusion.begin), file,
                       source.substr(frame->inclusion.end));
}

}  // namespace evokernel
