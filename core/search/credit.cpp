#include "core/search/credit.h"

#include <set>

#include "core/compiler/schedule/step.h"

namespace evokernel {
namespace {

using Texts = std::set<std::string>;

// Short lines, and a few of any length, are alike in all kernels.
constexpr std::size_t kShortestTellingLine = 25;
constexpr std::ptrdiff_t kFewestTellingLines = 3;

/// An experience's code is a diff, of which the added lines count.
Texts lines_in(std::string_view code) {
    Texts lines;
    for (auto line : split(code, '\n')) {
        if (line.starts_with('-')) continue;
        line = trim(line.substr(line.starts_with('+') ? 1 : 0));
        if (line.size() >= kShortestTellingLine) lines.emplace(line);
    }
    return lines;
}

/// Whatever stage each is for.
Texts steps_in(const std::string& text) {
    Texts steps;
    for (const auto& step : compiler::read_steps(text))
        steps.insert(step.word + " " + join(step.arguments, " "));
    return steps;
}

Texts steps_of(const Candidate& candidate) { return steps_in(candidate.schedule.value_or(Schedule()).text); }

std::ptrdiff_t count_among(const Texts& some, const Texts& others) {
    return std::ranges::count_if(some, [&](const std::string& each) { return others.contains(each); });
}

/// What a kernel has that another had not.
class Gains {
public:
    Gains(const Candidate& before, const Candidate& after) : all_steps_(steps_of(after)) {
        const auto old_steps = steps_of(before);
        std::ranges::set_difference(all_steps_, old_steps, std::inserter(steps_, steps_.end()));
        has_only_steps_ =
            after.schedule && after.schedule->bodies == before.schedule.value_or(Schedule()).bodies;
        if (!has_only_steps_)
            std::ranges::set_difference(lines_in(after.source.text()), lines_in(before.source.text()),
                                        std::inserter(lines_, lines_.end()));
    }

    bool has_steps_of(const MemoryItem& item) const {
        const auto own = steps_in(item.recipe.value_or(Recipe()).steps);
        return count_among(own, steps_) > 0 && 4 * count_among(own, all_steps_) >= 3 * std::ssize(own);
    }

    bool has_code_of(const MemoryItem& item) const {
        const auto own = lines_in(item.code);
        return count_among(own, lines_) >= std::max(kFewestTellingLines, std::ssize(own) / 3);
    }

    /// Whether only steps were added, and none is of a kind that the item has.
    bool belies(const MemoryItem& item) const {
        const auto own = steps_in(item.recipe.value_or(Recipe()).steps);
        const auto word = [](const std::string& step) { return step.substr(0, step.find(' ')); };
        return has_only_steps_ && !own.empty() && !steps_.empty() &&
               std::ranges::find_first_of(own, steps_, {}, word, word) == own.end();
    }

private:
    Texts all_steps_;
    Texts steps_;
    Texts lines_;
    bool has_only_steps_ = false;
};

bool is_named_in(std::string line, const std::string& id) {
    std::ranges::replace_if(line, [](char c) { return contains(",;`\"'()[]*", {&c, 1}); }, ' ');
    line = " " + line + " ";
    return contains(line, " " + id + " ") || contains(line, " " + id + ". ");
}

}  // namespace

void credit_by_use(Attempt& attempt, const std::optional<std::string>& used, const Candidate& before,
                   const Memory& memory) {
    const Gains gains(before, attempt.candidate);
    auto& pool = attempt.retrieval.pool;
    bool is_told = used.has_value();
    for (auto& entry : pool) {
        const auto* item = entry.credited ? memory.find(entry.item) : nullptr;
        if (item == nullptr) continue;
        const bool is_claimed = used && is_named_in(*used, item->id) && !gains.belies(*item);
        entry.effect = gains.has_steps_of(*item)  ? "the kernel has its steps"
                       : gains.has_code_of(*item) ? "the kernel has its code"
                       : is_claimed               ? "the model says that it used it"
                                                  : "";
        is_told = is_told || !entry.effect.empty();
    }
    for (auto& entry : pool) {
        if (!is_told || !entry.credited || !entry.effect.empty()) continue;
        entry.credited = false;
        entry.use = Use::Ignored;
    }
}

}  // namespace evokernel
