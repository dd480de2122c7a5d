#include "core/backend/ascend/lacks.h"

#include <set>

#include "core/backend/ascend/project/names.h"
#include "core/backend/source_rules.h"
#include "core/backend/target.h"
#include "core/backend/tokens.h"
#include "core/base/mapped.h"

namespace evokernel {
namespace {

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

/// The header or the names that an error is about.
Words subjects_of(std::string_view error) {
    if (const auto end = error.find(": No such file"); end != std::string_view::npos)
        return {std::string(error.substr(0, end).substr(error.find(' ') + 1))};
    Words names;
    const auto lines = replace_all(std::string(error), "’", "\n");
    for (const auto quoted : split(lines, '\n')) {
        const auto start = quoted.rfind("‘");
        if (start == std::string_view::npos) continue;
        const auto name = quoted.substr(start + std::string_view("‘").size());
        names.emplace_back(name.substr(name.rfind(':') + 1));
    }
    return names;
}

const Words& lacked_names() {
    static const auto kLacked =
        allow_list("ascend-emu-not-emulated") + allow_list("ascend-emu-project-not-emulated");
    return kLacked;
}

}  // namespace

bool is_not_emulated(std::string_view name) { return matches_any(lacked_names(), std::string(name)); }

std::optional<std::string> lacks_behind(const BuildFailure& failure, std::string_view source) {
    const std::string_view diagnostics = failure.what();
    auto error = diagnostics.substr(std::min(diagnostics.find("error: "), diagnostics.size()));
    error = error.substr(0, std::min(error.find('\n'), error.find("; did you mean")));
    if (!contains_any(error, {"declared", "member", "does not name", "No such file", "no arguments to"}))
        return std::nullopt;
    // libtorch is far too large to list, so whatever the stand-in lacks is taken to be real.
    if (failure.part == "binding" &&
        contains_any(error, {"‘at’", "at::", "c10", "torch", "pybind11", "at_npu", "‘py"}))
        return fmt::format("the binding uses a part of libtorch that its stand-in lacks ({})", error);

    auto names = subjects_of(error);
    std::erase_if(names, [](const std::string& name) { return !is_not_emulated(name); });
    if (names.empty()) return std::nullopt;
    const auto tokens = mapped(tokenise(source), &Token::text);
    const auto headers = included_names(source);
    std::set<std::string> used(tokens.begin(), tokens.end());
    for (std::size_t at = 1; at < tokens.size(); ++at) {
        const auto& before = tokens[at - 1];
        if (before == "namespace" || before == "struct" || before == "class" || before == "auto")
            used.erase(tokens[at]);
    }
    used.insert(headers.begin(), headers.end());
    for (const auto& name : lacked_names()) {
        if (used.contains(name) && std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return fmt::format("the device has `{}`, but the emulator does not", join(names, "`, `"));
}

}  // namespace evokernel
