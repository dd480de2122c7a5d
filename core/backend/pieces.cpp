#include "core/backend/pieces.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "core/backend/file_scope.h"
#include "core/backend/self_inclusion.h"
#include "core/backend/tokens.h"
#include "core/base/hash.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/domain/parted_source.h"

namespace evokernel {
namespace {

/// Starting a compiler takes several times as long as compiling one part of an unrolled loop.
constexpr std::size_t kMostPieces = 200;

struct ReadSection {
    std::string name;
    SourceSection lines;
    FileScope scope;

    std::string numbered() const { return fmt::format("#line 1 \"{}\"\n{}\n\n", name, lines.text); }
};

/// Up to the last of the headers that come before any code.
std::string opening_of(std::string_view text) {
    std::string opening;
    std::string definitions;
    for (const auto line : split(text, '\n')) {
        if (contains(line, "\\") || contains(line, "/*") || contains(line, "task.h")) break;
        if (line.starts_with("#include"))
            opening += fmt::format("{}{}\n", std::exchange(definitions, ""), line);
        else if (line.starts_with("#define"))
            definitions += fmt::format("{}\n", line);
        else if (!line.empty() && !line.starts_with("//"))
            break;
    }
    return opening;
}

class PieceCutter {
public:
    PieceCutter(std::string_view source, const PartedSource& parted)
        : parted_(parted), sections_(mapped(sections_of(source), [](const SourceSection& lines) {
              return ReadSection{"section-" + content_hash({lines.text}), lines, FileScope::of(lines.text)};
          })) {}

    /// The rules were applied to the file, where a marker could hide the line after it.
    bool has_the_tokens_of(std::string_view source) const {
        std::string together;
        for (const auto& group : {helpers(), parts_and_run()}) {
            for (const auto& section : group) together += fmt::format("{}\n", section.lines.text);
        }
        return std::ranges::equal(tokenise(together), tokenise(helpers_first(source)), {}, &Token::text,
                                  &Token::text);
    }

    bool are_independent() const {
        const auto has_flaw = [](const ReadSection& helper) {
            return helper.scope.is_unreadable || helper.scope.has_state || !helper.scope.given.empty();
        };
        return !run().scope.is_unreadable && std::ranges::none_of(helpers(), has_flaw) &&
               std::ranges::all_of(parts(), [&](const ReadSection& part) { return keeps_to_itself(part); });
    }

    Pieces pieces() const {
        Pieces pieces{.opening = helpers().empty() ? "" : opening_of(helpers().front().lines.text)};
        for (const auto& own : parts_and_run()) pieces.units.push_back(unit_of(own));
        for (const auto& section : sections_) pieces.first_lines[section.name] = section.lines.first_line;
        return pieces;
    }

private:
    using Sections = std::span<const ReadSection>;

    Sections parts() const { return Sections(sections_).first(parted_.parts.size()); }
    Sections parts_and_run() const { return Sections(sections_).first(parted_.parts.size() + 1); }
    Sections helpers() const { return Sections(sections_).last(parted_.helpers.size()); }
    const ReadSection& run() const { return parts_and_run().back(); }

    bool keeps_to_itself(const ReadSection& part) const {
        const auto& scope = part.scope;
        const auto clashes_with = [&](const ReadSection& other) {
            if (&other == &part) return false;
            const auto has_any = [](const FileScope::Names& names, const auto& test) {
                return std::ranges::any_of(names, test);
            };
            const auto is_declared = [&](const auto& name) { return other.scope.declares(name); };
            const auto is_called = [&](const auto& name) { return other.scope.called.contains(name); };
            const auto is_mentioned = [&](const auto& name) { return other.scope.words.contains(name); };
            if (has_any(scope.given, is_declared) || has_any(scope.namespaces, is_declared) ||
                (&other != &run() && has_any(scope.given, is_called)))
                return true;
            if (other.lines.kind != SourceSection::Kind::Helper)
                return scope.concerns(other.scope, scope.outer);
            // A helper's macros and templates are expanded in the other parts too.
            return has_any(scope.macros, is_mentioned) || has_any(scope.outer.functions, is_called);
        };
        // What it adds to a namespace that is open to all is found without that name.
        const auto is_opened = [&](const std::string& name) {
            return std::ranges::any_of(sections_, [&](const ReadSection& each) {
                return contains(each.scope.imports, " " + name + ";");
            });
        };
        return !scope.is_unreadable && !scope.reaches_far &&
               std::ranges::none_of(scope.namespaces, is_opened) &&
               std::ranges::none_of(sections_, clashes_with);
    }

    /// Those that say so, and any other that could change what it or they mean.
    std::vector<bool> helpers_for(const ReadSection& own) const {
        std::vector<bool> is_taken(helpers().size(), &own == &run());
        if (&own == &run()) return is_taken;
        const auto& name = parted_.parts[&own - sections_.data()].name;
        for (std::vector waiting{&own.scope}; !waiting.empty();) {
            const auto& user = *waiting.back();
            waiting.pop_back();
            for (std::size_t i = 0; i < is_taken.size(); ++i) {
                const auto& users = parted_.helpers[i].users;
                const auto& scope = helpers()[i].scope;
                if (is_taken[i]) continue;
                is_taken[i] = users.empty() || std::ranges::count(users, name) > 0 || scope.reaches_far ||
                              !scope.imports.empty() || scope.concerns(user, scope.outer) ||
                              scope.concerns(user, scope.inner);
                if (is_taken[i]) waiting.push_back(&scope);
            }
        }
        return is_taken;
    }

    std::string unit_of(const ReadSection& own) const {
        std::string unit;
        const auto is_taken = helpers_for(own);
        for (std::size_t i = 0; i < is_taken.size(); ++i) {
            if (is_taken[i]) unit += helpers()[i].numbered();
        }
        for (const auto& section : parts_and_run()) {
            unit += &section == &own ? own.numbered() : section.scope.imports;
            if (&own == &run() && &section != &own) unit += section.scope.prototypes;
        }
        return unit;
    }

    const PartedSource& parted_;
    std::vector<ReadSection> sections_;
};

}  // namespace

std::optional<Pieces> Pieces::of(std::string_view source) {
    const auto parted = PartedSource::read(source);
    if (!parted || parted->parts.size() < 2 || parted->parts.size() > kMostPieces) return std::nullopt;
    const PieceCutter cutter(source, *parted);
    if (!cutter.are_independent() || !cutter.has_the_tokens_of(source)) return std::nullopt;
    return cutter.pieces();
}

}  // namespace evokernel
