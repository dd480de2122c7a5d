#include "core/generate/folding.h"

#include <set>

#include "core/backend/file_scope.h"
#include "core/backend/tokens.h"
#include "core/generate/templates.h"
#include "core/workspace/line_changes.h"

namespace evokernel {
namespace {

/// Each ends with a line that closes a definition, or before a blank line.
std::vector<std::string> declarations_in(const std::string& signatures) {
    std::vector<std::string> declarations(1);
    std::ptrdiff_t depth = 0;
    for (const auto line : split(signatures, '\n')) {
        if (!trim(line).empty()) declarations.back().append(line).append("\n");
        const auto code = trim(line.substr(0, line.find("//")));
        depth += std::ranges::count(code, '{') - std::ranges::count(code, '}');
        if (depth == 0 && (code.ends_with(';') || code.ends_with('}') || trim(line).empty()))
            declarations.emplace_back();
    }
    return declarations;
}

std::string helpers_of(const PartedSource& source, const PartedSource::Part& part) {
    const auto used = FileScope::of(part.text).words;
    std::string text;
    for (const auto& helper : source.helpers) {
        if (!helper.users.empty() && std::ranges::count(helper.users, part.name) == 0) continue;
        std::string shown;
        std::set<std::string> others;
        for (const auto& declaration : declarations_in(signatures_of(helper.text))) {
            auto scope = FileScope::of(declaration);
            const auto is_used = [&](const std::string& word) {
                return scope.declares(word) || scope.namespaces.contains(word);
            };
            if (!scope.macros.empty() || std::ranges::any_of(used, is_used))
                shown += declaration;
            else
                others.merge(scope.outer.functions);
        }
        text += fmt::format("// {}{}{}\n{}", helper.name, others.empty() ? "" : ", which also has ",
                            join({others.begin(), others.end()}, ", "), shown);
    }
    return text;
}

std::string text_of_part(const Candidate& candidate, const std::string& name) {
    const auto source = PartedSource::read(candidate.source.text()).value_or(PartedSource());
    for (const auto& part : source.parts) {
        if (part.name == name) return part.text;
    }
    return "";
}

}  // namespace

std::string signatures_of(std::string_view code) {
    std::string text;
    std::size_t copied = 0;
    const auto tokens = tokenise(code);
    for (std::size_t at = 1; at < tokens.size(); ++at) {
        const auto& before = tokens[at - 1];
        if (tokens[at].text != "{" || (before.text != ")" && before.text != "const")) continue;
        text.append(code.substr(copied, before.offset + before.text.size() - copied)).append(";");
        for (int depth = 1; depth > 0 && at + 1 < tokens.size();) {
            ++at;
            depth += static_cast<int>(tokens[at].text == "{") - static_cast<int>(tokens[at].text == "}");
        }
        copied = tokens[at].offset + 1;
    }
    return text.append(code.substr(copied));
}

std::string shown_part(const PartedSource& source, const PartedSource::Part& part) {
    return fmt::format("These helpers come before it:\n\n{}\n\nIts body:\n\n{}",
                       fenced(helpers_of(source, part), "cpp"), fenced(part.text, "cpp"));
}

std::string shown_kernel(const Candidate& candidate) {
    const auto& schedule = candidate.schedule;
    if (!schedule) return fenced(candidate.source.text(), "cpp");
    auto text = fenced(schedule->text.empty() ? "# no steps" : schedule->text, "schedule");
    for (const auto& body : schedule->bodies)
        text += fmt::format("\n\nThe body of `{}`:\n\n{}", body.part, fenced(body.text, "cpp"));
    return text;
}

std::string difference_between(const Candidate& before, const Candidate& after) {
    if (!after.schedule) return diff_of(before.source.text(), after.source.text());
    const auto old = before.schedule.value_or(Schedule());
    auto text = diff_of(old.text, after.schedule->text);
    for (const auto& body : after.schedule->bodies)
        text += diff_of(text_of_part(before, body.part), body.text);
    return text;
}

}  // namespace evokernel
