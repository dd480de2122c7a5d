#include "core/compiler/print/helpers.h"

#include <algorithm>

#include "core/base/files.h"
#include "core/base/mapped.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/compiler/ir/unsupported.h"

namespace evokernel::compiler {
namespace {

constexpr std::string_view kInScope = " in ";

fs::path helper_path(std::string_view file) { return paths::resource(fs::path("kernels") / file); }

/// The text to paste. The helpers that it includes go to `includes` instead.
std::string read_helper(std::string_view file, const std::string& scope, std::vector<std::string>& includes) {
    constexpr std::string_view kOwnInclude = "#include \"";
    const auto source = read_text_file(helper_path(file));
    std::string outside;
    std::string body;
    for (const auto line : split(source, '\n')) {
        if (line.starts_with(kOwnInclude) && contains(line, "/"))
            includes.emplace_back(line.substr(kOwnInclude.size(), line.size() - kOwnInclude.size() - 1));
        else if (line != "#pragma once")
            (line.starts_with("#include") && !scope.empty() ? outside : body) += fmt::format("{}\n", line);
    }
    if (scope.empty()) return fmt::format("{}\n", trim(body));
    return fmt::format("{0}namespace {1} {{\n{2}\n}}  // namespace {1}\n", outside, scope, trim(body));
}

}  // namespace

void Helpers::need(std::string_view file, const std::string& scope) {
    if (!gathers_) return;
    const auto find = [&] {
        return std::ranges::find_if(
            entries_, [&](const Entry& each) { return each.file == file && each.scope == scope; });
    };
    const auto known = find();
    if (known != entries_.end() && (known->is_for_all || std::ranges::count(known->helper.users, user_) > 0))
        return;
    Entry entry{std::string(file), scope};
    if (known == entries_.end())
        entry.helper = {fmt::format("{}{}{}", file, scope.empty() ? "" : kInScope, scope),
                        {},
                        read_helper(file, scope, entry.includes)};
    else
        entry.includes = known->includes;
    for (const auto& include : entry.includes) need(include, scope);
    auto& own = find() == entries_.end() ? entries_.emplace_back(std::move(entry)) : *find();
    own.is_for_all = user_.empty();
    own.helper.users.push_back(user_);
    if (own.is_for_all) own.helper.users.clear();
}

void Helpers::need_named(std::string_view name) {
    const auto at = std::min(name.find(kInScope), name.size());
    const auto file = name.substr(0, at);
    const std::string scope(name.substr(std::min(at + kInScope.size(), name.size())));
    if (file.starts_with('/') || contains(file, "..") ||
        (!scope.empty() && identifier_from(scope) != scope) || !fs::is_regular_file(helper_path(file)))
        throw Unsupported("there is no helper `{}`", printable(name));
    need(file, scope);
}

std::vector<PartedSource::Helper> Helpers::pasted() const {
    auto entries = entries_;
    // A scope's macros would change what the helpers after it mean, so each scope's come together.
    std::ranges::stable_sort(entries, {}, &Entry::scope);
    return mapped(entries, &Entry::helper);
}

}  // namespace evokernel::compiler
