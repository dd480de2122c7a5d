#include "core/service/lookups.h"

#include "core/backend/emulator.h"
#include "core/backend/file_scope.h"
#include "core/backend/language/language.h"
#include "core/base/mapped.h"
#include "core/domain/verdict_text.h"
#include "core/generate/feedback.h"
#include "core/generate/folding.h"
#include "core/generate/prompt.h"
#include "core/generate/reference.h"
#include "core/generate/templates.h"
#include "core/memory/words.h"

namespace evokernel {
namespace {

constexpr std::size_t kMostTemplates = 4;
constexpr std::size_t kTemplatesByMeaning = 2;
constexpr std::size_t kMostNamesLookedUp = 40;

bool documents(const MemoryItem& item, std::string_view name) {
    return std::ranges::any_of(item.names, [&](const std::string& own) {
        return own == name || own.ends_with(fmt::format("::{}", name));
    });
}

/// Prose has a capital at most at a word's start.
bool looks_like_call(std::string_view name) {
    return name.size() > 3 && (contains(name, "_") || lower_case(name.substr(1)) != name.substr(1));
}

template <class Sections>
const auto& section_named(const Sections& sections, std::string_view name, std::string_view kind) {
    const auto found = std::ranges::find_if(sections, [&](const auto& section) {
        return section.name == name || fs::path(section.name).filename() == name;
    });
    if (found != sections.end()) return *found;
    throw InputError("it has no {} `{}`. It has: {}", kind, printable(name),
                     join(mapped(sections, [](const auto& section) { return section.name; }), ", "));
}

}  // namespace

std::vector<Match> search_items(const Memory& memory, const Reach& reach, const std::vector<ItemKind>& kinds,
                                const std::string& query, std::size_t count) {
    const auto is_allowed = [&](const MemoryItem& item) {
        return item.steering_for(reach) != Steering::Banned;
    };
    auto matches = memory.match(memory.now(), {reach.target, kinds, is_allowed}, {}, query);
    std::ranges::sort(matches, Match::ranks_above);
    std::ranges::stable_partition(matches,
                                  [&](const Match& match) { return documents(*match.item, trim(query)); });
    matches.resize(std::min(matches.size(), count));
    return matches;
}

LookedUp look_up_names(const Memory& memory, const Reach& reach, const std::string& query) {
    if (trim(query).empty()) throw InputError("give an API's name, or a question");
    const auto templates = search_items(memory, reach, {ItemKind::Api}, query, SIZE_MAX);
    const auto* emulator = find_target(reach.target).emulator;
    LookedUp found;
    const auto add = [&](const Match& match) {
        const auto* item = memory.find(match.item->id);
        if (found.items.size() < kMostTemplates && std::ranges::count(found.items, item) == 0)
            found.items.push_back(item);
    };
    auto names = identifiers_in(query);
    names.resize(std::min(names.size(), kMostNamesLookedUp));
    for (const auto name : names) {
        auto own =
            std::ranges::find_if(templates, [&](const Match& match) { return documents(*match.item, name); });
        if (own == templates.end() && looks_like_call(name)) {
            own = std::ranges::find_if(templates, [&](const Match& match) {
                return std::ranges::count(identifiers_in(match.item->text), name) > 0;
            });
        }
        if (emulator != nullptr && emulator->lacks(name))
            found.text +=
                fmt::format("`{}` is not emulated, so a kernel that uses it cannot pass here.\n", name);
        else if (own != templates.end())
            add(*own);
        else if (names.size() == 1 || looks_like_call(name))
            found.text += fmt::format("The reference has no entry for `{}`.\n", name);
    }
    for (const auto& match : templates) {
        if (found.items.size() < (names.size() == 1 ? 1 : kTemplatesByMeaning) && match.similarity > 0)
            add(match);
    }
    for (const auto* item : found.items) found.text += "\n" + reference_to(*item) + "\n";
    found.text = found.text.empty() ? "Nothing in the reference matches that." : trim(found.text);
    return found;
}

std::string read_kernel(const Problem& problem, const Attempt& attempt, std::string_view piece) try {
    const auto& candidate = attempt.candidate;
    piece = trim(piece);
    if (piece.empty() || piece == "profile")
        return report_on(problem, attempt) + (piece.empty() ? "\n\n" + shown_kernel(candidate) : "");
    if (piece == "source") return fenced(candidate.source.text(), "cpp");
    const auto parted = PartedSource::read(candidate.source.text());
    if (!parted || !candidate.schedule)
        throw InputError("that kernel was written whole, so it has only `source`");
    const auto compiler = compiler_for(problem);
    if (piece == "stages") return shown_schedule(compiler, *candidate.schedule);
    if (piece == "loops") return fenced(compiler.text_of(compiler::Level::Loops, *candidate.schedule));
    if (piece.starts_with("helper")) {
        const std::string name(trim(piece.substr(6)));
        for (const auto& helper : parted->helpers) {
            if (FileScope::of(helper.text).declares(name)) return fenced(helper.text, "cpp");
        }
        return fenced(section_named(parted->helpers, name, "helper").text, "cpp");
    }
    const auto& part =
        section_named(parted->parts, trim(piece.substr(piece.starts_with("part ") ? 5 : 0)), "part");
    return shown_schedule(compiler, *candidate.schedule, part.name) + "\n\n" + shown_part(*parted, part);
} catch (const compiler::Unsupported& cause) {
    throw InputError("{}", cause.what());
}

std::string report_on(const Problem& problem, const Attempt& attempt) {
    const auto& verdict = attempt.verdict;
    auto text = verdict.latency ? fmt::format("It is correct ({}). It takes {}", describe_standing(verdict),
                                              profile_of(attempt))
                                : fmt::format("Result: {}.", describe_result(verdict));
    if (!verdict.wrong_part.empty())
        text += fmt::format(" The first wrong part is `{}`.", verdict.wrong_part);
    ScheduleSpaces spaces;
    auto* space = verdict.latency && attempt.candidate.schedule ? spaces.find(problem) : nullptr;
    if (space != nullptr) text += "\n" + describe_standings(standings_of(*space, problem, attempt));
    return std::string(trim(text + "\n" + feedback_on(verdict)));
}

}  // namespace evokernel
