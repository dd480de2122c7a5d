#include "core/generate/edit_text.h"

#include <set>
#include <utility>

#include "core/base/mapped.h"
#include "core/compiler/schedule/step.h"
#include "core/generate/recipe_text.h"

namespace evokernel {
namespace {

/// The steps that one schedule has and another has not, other than idle ones. A part's `without` is one too.
std::vector<compiler::Step> steps_only_in(ScheduleSpace& space, const Schedule& one, const Schedule& other) {
    const auto steps_of = [](const Schedule& schedule) {
        auto steps = compiler::read_steps(schedule.text);
        for (const auto& step : std::vector(steps)) {
            for (const auto& part : step.spared) steps.push_back({"without", {step.word}, {}, part});
        }
        return steps;
    };
    auto steps = steps_of(one);
    for (const auto& old : steps_of(other))
        std::erase_if(steps,
                      [&](const auto& step) { return step.part == old.part && step.text() == old.text(); });
    for (const auto& [idle, reason] : space.outline(one).idle)
        std::erase_if(steps, [&, &text = idle](const auto& step) { return step.text() == text; });
    return steps;
}

std::string quoted(const std::vector<compiler::Step>& steps) {
    std::map<std::string, std::vector<std::string>> by_part;
    for (const auto& step : steps) by_part[step.part].push_back(step.text());
    return join(mapped(by_part,
                       [](const auto& each) {
                           return fmt::format("`{}`{}", join(each.second, "; "),
                                              each.first.empty() ? "" : " in `" + each.first + "`");
                       }),
                " and ");
}

/// Whether a title says what the recipe did here. Many have the commonest steps besides their own.
bool is_true_to_title(const MemoryItem& item, const std::vector<compiler::Step>& added) {
    if (item.kind != ItemKind::Practice || item.is_distilled() || item.recipe->takes_step_out) return false;
    auto own = mapped(compiler::read_steps(item.recipe->steps), &compiler::Step::text);
    if (item.category == kDraftCategory) return added.size() > 2;
    for (const auto* common : {"inline *", "fuse *", "vectorise *", "bind *"}) {
        if (own.size() > 1) std::erase(own, common);
    }
    return own.empty() || std::ranges::count(added, own.front(), &compiler::Step::text) > 0;
}

}  // namespace

std::pair<std::string, std::string> describe_edit(ScheduleSpace& space, const MemoryItem& item,
                                                  const Schedule& before, const Schedule& after) {
    auto added = steps_only_in(space, after, before);
    const auto gone = steps_only_in(space, before, after);
    const auto removed = gone.empty() ? "" : "took out " + quoted(gone);
    auto effect = added.empty()
                      ? removed
                      : fmt::format("added {}{}{}", quoted(added), gone.empty() ? "" : ", and ", removed);
    if (effect.empty())
        return {"Give all parts the same steps again", "overruled the steps that a part had of its own"};
    std::set<std::string> parts;
    for (const auto* steps : {&std::as_const(added), &gone}) {
        for (const auto& step : *steps) parts.insert(step.part);
    }
    const auto where =
        parts.contains("") ? "" : fmt::format(", in {}", join({parts.begin(), parts.end()}, " and "));
    if (is_true_to_title(item, added)) return {item.title + where, effect};
    std::string steps;
    for (const auto& step : gone) {
        if (step.word == "without") added.push_back({step.targets.front(), {"*"}});
        if (step.word != "without") steps += fmt::format("without {}\n", step.word);
    }
    for (const auto& step : added) steps += step.text() + "\n";
    auto title = steps_in_words(steps);
    title.front() = static_cast<char>(std::toupper(title.front()));
    return {title + where, effect};
}

}  // namespace evokernel
