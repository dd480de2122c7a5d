#include "core/generate/recipe_text.h"

#include <cmath>

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/compiler/schedule/step.h"
#include "core/domain/memory_item.h"

namespace evokernel {
namespace {

constexpr double kNearShare = 1.25;

std::string listed_in_prose(std::vector<std::string> phrases) {
    if (phrases.size() < 2) return join(phrases, "");
    const auto last = phrases.back();
    phrases.pop_back();
    return fmt::format("{} and {}", join(phrases, ", "), last);
}

bool is_nearly(const compiler::Step& one, const compiler::Step& other) {
    if (one.word != other.word || one.targets != other.targets ||
        one.arguments.size() != other.arguments.size())
        return false;
    for (std::size_t i = 0; i < one.arguments.size(); ++i) {
        const auto own = static_cast<double>(one.percent(i).value_or(0));
        const auto others = static_cast<double>(other.percent(i).value_or(0));
        if (one.arguments[i] != other.arguments[i] &&
            !(std::max(own, others) < kNearShare * std::min(own, others)))
            return false;
    }
    return true;
}

std::string phrase_for(const compiler::Step& step) {
    const auto gist = compiler::word_named(step.word).gist;
    const auto last = step.arguments.empty() ? "" : step.arguments.back();
    if (step.has("costly")) return "recompute costly values";
    if (step.has("unpacking")) return "unpack weights inside products";
    if (step.word == "inline" && step.targets.front().starts_with("padded")) return "pad by a condition";
    if (last.empty() || step.word == "layout") return std::string(gist);
    if (step.word == "pack") return fmt::format("pack the {} operand", last);
    if (step.rank(0)) return fmt::format("{} as the {} proposal has it", gist, last);
    if (last.ends_with('%'))
        return fmt::format("fill {} of a core's memory with each {}", last,
                           step.word == "slice"  ? "slice"
                           : step.has("columns") ? "panel"
                                                 : "tile");
    if (step.word != "unroll") return fmt::format("{} ({})", gist, join(step.arguments, " "));
    return step.arguments.size() == 1 ? "unroll by " + last
                                      : fmt::format("hold {} {} of a product in registers", last,
                                                    step.has("rows") ? "rows" : "vectors");
}

}  // namespace

std::string recipe_id(const std::string& target, const std::string& content) {
    return std::string(kDistilledPrefix) + content_hash({device_of(target), content}).substr(0, 12);
}

std::string recipe_id(const std::string& target, const Body& body) {
    return body.recipe.empty() ? recipe_id(target, body.key + body.text) : body.recipe;
}

std::string steps_in_words(const std::string& steps) {
    std::vector<std::string> phrases;
    const auto added = compiler::read_steps(steps);
    for (const auto& word : compiler::all_words()) {
        const auto count = phrases.size();
        for (const auto& step : added) {
            if (step.word == word.name && std::ranges::count(phrases, phrase_for(step)) == 0)
                phrases.push_back(phrase_for(step));
        }
        if (phrases.size() > count) continue;
        if (contains(steps, fmt::format("without {}\n", word.name)))
            phrases.push_back(fmt::format("do not {}", word.gist));
    }
    // So that a "not" is never read as covering what follows it.
    std::ranges::stable_partition(phrases,
                                  [](const std::string& phrase) { return !phrase.starts_with("do not"); });
    return listed_in_prose(phrases);
}

std::string text_of_gain(const std::string& task, const std::string& part, const Situation& situation,
                         std::optional<double> gain, std::string_view rival) {
    const auto where = fmt::format("`{}` in {}", part, task);
    return fmt::format(
        "{} That part is {}{}, on {}.",
        gain ? fmt::format("It made {} {:.2f}x as fast as {}.", where, std::exp(*gain), rival)
             : fmt::format("It was in the fastest form of {}, and was not timed apart.", where),
        situation.in_words(), situation.traits.empty() ? "" : " (" + join(situation.traits, ", ") + ")",
        situation.hardware);
}

bool are_nearly_alike(const std::string& usual, const std::string& one, const std::string& other) try {
    if (one.empty() || other.empty()) return false;
    const auto steps = compiler::read_steps(compiler::with_steps(usual, one));
    const auto others = compiler::read_steps(compiler::with_steps(usual, other));
    return steps.size() == others.size() && std::ranges::all_of(steps, [&](const compiler::Step& step) {
               return std::ranges::any_of(others,
                                          [&](const compiler::Step& each) { return is_nearly(step, each); });
           });
} catch (const compiler::Unsupported&) {
    return false;  // a pack's recipe that cannot be read
}

}  // namespace evokernel
