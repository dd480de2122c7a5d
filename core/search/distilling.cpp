#include "core/search/distilling.h"

#include <cmath>
#include <set>

#include "core/base/mapped.h"
#include "core/compiler/schedule/step.h"
#include "core/domain/authorship.h"
#include "core/generate/changes.h"
#include "core/generate/recipe_text.h"
#include "core/search/known_times.h"

namespace evokernel {
namespace {

constexpr double kLeastShare = 0.1;
constexpr double kLeastRecipeGain = 0.03;
constexpr double kLeastStepGain = 0.01;
constexpr int kMostTrials = 5;
constexpr int kTriesToRetire = 8;

/// For a step that names its sizes, the forms that would give them on any task.
std::vector<std::string> formulas_for(const compiler::Step& step) {
    if (step.word == "tile") return {"tile * 2nd", "tile * 3rd"};
    if (step.word == "stream") return {"stream * 2nd", "stream * 3rd"};
    if (step.word == "slice") return {"slice * 25%", "slice * 75%", "slice * 150%", "slice * 400%"};
    if (step.word != "split") return {};
    return {"split * 100%",        "split * 75%",         "split * 50%",        "split * 33%",
            "split * 25%",         "split * 10%",         "split * 2nd",        "split * 3rd",
            "split * columns 25%", "split * columns 50%", "split * columns 80%"};
}

/// The steps of one word that a recipe has in the place of a draft's.
struct Departure {
    std::string word;
    std::vector<std::string> steps;
    bool replaces = false;
    std::optional<double> worth;  ///< the log speed-up that is lost without it
};

std::string text_of_departures(const std::vector<Departure>& departures) {
    std::string text;
    for (const auto& each : departures) {
        if (each.replaces) text += fmt::format("without {}\n", each.word);
        for (const auto& step : each.steps) text += step + "\n";
    }
    return text;
}

std::vector<Departure> departures_from(const std::string& usual, const std::string& own) {
    std::vector<Departure> departures;
    for (const auto& word : compiler::all_words()) {
        const auto lines_in = [&](const std::string& steps) {
            auto read = compiler::read_steps(steps);
            std::erase_if(read, [&](const compiler::Step& step) { return step.word != word.name; });
            return mapped(read, &compiler::Step::text);
        };
        Departure departure{std::string(word.name), lines_in(own)};
        for (const auto& step : lines_in(usual)) std::erase(departure.steps, step);
        departure.replaces =
            lines_in(compiler::with_steps(usual, join(departure.steps, "\n"))).size() > lines_in(own).size();
        if (departure.replaces) departure.steps = lines_in(own);
        if (departure.replaces || !departure.steps.empty()) departures.push_back(std::move(departure));
    }
    return departures;
}

class Still {
public:
    Still(const Records& records, const ProblemRecord& record, const CheckSettings& check,
          ScheduleSpace& space, const Verify& verify, const std::vector<std::string>& tags)
        : memory_(records.memory()),
          problem_(record.problem),
          best_(*record.best(check)),
          schedule_(best_.candidate.schedule.value()),
          space_(space),
          verify_(verify),
          tags_(tags),
          times_(record.under(check)),
          has_beaten_compiler_(std::ranges::any_of(record.feasible(check), [&](const Attempt* other) {
              return other->number < best_.number && only_changes_steps(*other) &&
                     !other->candidate.schedule->empty();
          })) {
        for (const auto& item : memory_.items()) {
            if (usual_.empty() && item.category == kDraftCategory && item.recipe &&
                item.serves(problem_.target))
                usual_ = item.recipe->steps;
        }
    }

    MemoryChange run() && {
        const auto& outline = space_.outline(schedule_);
        std::map<std::string, std::vector<std::string>> twins;
        for (const auto& part : outline.parts) twins[part.key].push_back(part.name);
        for (std::size_t i = 0; i < outline.parts.size(); ++i) {
            const auto& part = outline.parts[i];
            const auto& operators = outline.makeups[i].operators;
            const auto body = std::ranges::find(schedule_.bodies, part.name, &Body::part);
            if (twins[part.key].front() != part.name) continue;
            if (body != schedule_.bodies.end())
                distil_body(*body, operators);
            else if (share_of(twins[part.key], best_.candidate, best_.verdict) >= kLeastShare)
                distil_steps(part, operators);
        }
        return std::move(change_);
    }

private:
    const ContextValues& values() const { return memory_.values().now().in_context(problem_.target); }

    std::optional<Change> change_at(const std::vector<std::size_t>& operators, const Schedule& from,
                                    const Schedule& to) {
        for (auto& change : changes_between(space_, from, to)) {
            if (change.overlaps(operators)) return std::move(change);
        }
        return std::nullopt;
    }

    std::optional<double> time_of(const Schedule& schedule, const std::vector<std::string>& parts) {
        if (!times_.of(space_, schedule, parts) && verify_ && trials_ < kMostTrials) {
            ++trials_;
            const auto candidate = space_.compiler().candidate_for(space_.tidied(schedule));
            auto verdict =
                verify_(problem_, candidate.source, Rival{best_.candidate.source, *best_.verdict.latency});
            // The rival of the next is the same.
            if (verdict.is_new_best()) verdict.comparison->standing = Standing::Slower;
            times_.add(candidate, verdict);
        }
        return times_.of(space_, schedule, parts);
    }

    /// The log speed-up of these operators, if it can be told.
    std::optional<double> gain_at(const std::vector<std::size_t>& operators, const Schedule& from,
                                  const Schedule& to) {
        const auto change = change_at(operators, from, to);
        if (!change) return 0;
        const auto before = time_of(from, change->old_parts);
        const auto after = before ? time_of(to, change->new_parts) : std::nullopt;
        return after ? std::optional(std::log(*before / *after)) : std::nullopt;
    }

    /// The part's steps as they would be written for any task.
    std::string general_steps(const Part& part, const std::vector<std::size_t>& operators) {
        const auto own = compiler::steps_reaching(schedule_.text, part.name);
        auto steps = compiler::generalised(compiler::text_of(own));
        const auto distance = [&](const std::string& text) {
            const auto change = change_at(operators, space_.with({}, text), schedule_);
            if (!change) return 0.0;
            const auto tiles = change->effects.find("tiles");
            return 1 + (tiles == change->effects.end() ? 0 : std::abs(tiles->second));
        };
        std::set<std::string> words;
        for (const auto& step : own) {
            if (std::ranges::all_of(step.targets, compiler::is_pattern) || !words.insert(step.word).second)
                continue;
            const auto before = steps;
            for (const auto& formula : formulas_for(step)) {
                auto next = compiler::with_steps(before, formula);
                if (distance(next) < distance(steps)) steps = std::move(next);
            }
        }
        return steps;
    }

    void distil_steps(const Part& part, const std::vector<std::size_t>& operators) {
        const auto draft = space_.with({}, usual_);
        auto departures = departures_from(usual_, general_steps(part, operators));
        const auto with = [&](const std::vector<Departure>& some) {
            return space_.with(draft, text_of_departures(some));
        };
        // Those that change nothing go first, so that they take no trial.
        for (const bool is_timed : {false, true}) {
            for (auto position = departures.size(); position-- > 0;) {
                auto others = departures;
                others.erase(others.begin() + static_cast<std::ptrdiff_t>(position));
                auto& worth = departures[position].worth;
                if (is_timed) worth = gain_at(operators, with(others), with(departures));
                if (is_timed ? worth && *worth < std::max(kLeastStepGain, times_.noise())
                             : !change_at(operators, with(others), with(departures)))
                    departures = std::move(others);
            }
        }
        const auto change = change_at(operators, draft, with(departures));
        const auto gain = change ? gain_at(operators, draft, with(departures)) : 0;
        if (gain ? *gain < kLeastRecipeGain
                 : !has_beaten_compiler_ &&
                       values().of("", Stage::Refining, change->situation, change->effects).q < 0)
            return;

        auto item = item_for(recipe_id(problem_.target, text_of_departures(departures)), change->situation);
        item.recipe = Recipe{text_of_departures(departures)};
        item.title =
            fmt::format("For {}, {}", change->situation.in_words(), steps_in_words(item.recipe->steps));
        item.text = text_of_gain(problem_.task.name, part.name, change->situation, gain, "the usual steps");
        for (const auto& each : departures) {
            if (each.worth && departures.size() > 1)
                item.text += fmt::format(
                    " {} `{}` it took {:.2f}x as long.", each.steps.empty() ? "With" : "Without",
                    each.steps.empty() ? each.word : join(each.steps, "; "), std::exp(*each.worth));
        }
        offer(std::move(item), *change, gain);
    }

    void distil_body(const Body& body, const std::vector<std::size_t>& operators) {
        auto without = schedule_;
        std::erase_if(without.bodies, [&](const Body& each) { return each.part == body.part; });
        without = space_.with({compiler::with_steps(usual_, without.text), without.bodies}, "");
        const auto change = change_at(operators, without, schedule_);
        const auto gain = change ? gain_at(operators, without, schedule_) : 0;
        if (gain && *gain <= times_.noise()) return;
        // A copy of a recipe's body is that recipe, unless its constants have been tuned since.
        auto own = body;
        const auto* source = memory_.find(std::exchange(own.recipe, ""));
        const bool is_copy = source != nullptr && source->recipe && source->recipe->body &&
                             text_for_part(*source->recipe->body, body.part) == body.text;
        auto item = item_for(is_copy ? source->id : recipe_id(problem_.target, own), change->situation);
        own.recipe = item.id;
        item.recipe = Recipe{.body = own};
        item.title =
            fmt::format("A body for {}, as {}", join(body.operators, ", "), change->situation.in_words());
        item.text =
            text_of_gain(problem_.task.name, body.part, change->situation, gain, "the compiler's code") +
            " It fits any part that does the same work at the same sizes.";
        item.code = body.text;
        if (body.author != kHandEdit.name) item.author = body.author;
        offer(std::move(item), *change, gain);
    }

    MemoryItem item_for(const std::string& id, const Situation& situation) const {
        const auto* trace = memory_.find(fmt::format("trace/{}/{}", problem_.id.substr(0, 12), best_.number));
        auto tags = tags_;
        tags.insert(tags.end(), {situation.size, best_.verdict.latency->profile.bottleneck});
        return {.id = id,
                .targets = {problem_.target},
                .tags = std::move(tags),
                .origin = best_.commit,
                .task = problem_.task.name,
                .author = trace != nullptr ? trace->author : best_.author.name};
    }

    void offer(MemoryItem item, const Change& change, std::optional<double> gain) {
        const auto is_alike = [&](const MemoryItem& other) {
            return other.id == item.id ||
                   (other.kind == ItemKind::Practice && other.serves(problem_.target) && other.recipe &&
                    are_nearly_alike(usual_, other.recipe->steps, item.recipe->steps));
        };
        const auto older = std::ranges::find_if(memory_.items(), is_alike);
        const auto sibling = std::ranges::find_if(change_.added, is_alike);
        const auto id = older != memory_.items().end()   ? older->id
                        : sibling != change_.added.end() ? sibling->id
                                                         : item.id;
        const auto is_logged = [&](const LoggedUpdate& line) { return line.update.item == id; };
        if ((gain || has_beaten_compiler_) && !values().has_won_on(id, change.situation.work) &&
            std::ranges::none_of(change_.updates, is_logged)) {
            change_.updates.push_back({best_.commit,
                                       {id, Stage::Refining, problem_.target, gain.value_or(0), 1, false,
                                        Evidence{change.situation, change.effects, true}}});
        }
        if (older == memory_.items().end() && sibling == change_.added.end())
            change_.added.push_back(std::move(item));
        else if (older != memory_.items().end() && older->is_distilled() && older->origin != item.origin &&
                 widens(item, *older))
            change_.merged.push_back({id, std::move(item)});
    }

    const Memory& memory_;
    const Problem& problem_;
    const Attempt& best_;
    const Schedule& schedule_;
    ScheduleSpace& space_;
    const Verify& verify_;
    const std::vector<std::string>& tags_;
    KnownTimes times_;
    bool has_beaten_compiler_;  ///< otherwise a gain that was not timed is only a guess
    std::string usual_;         ///< the steps of the target's first recipe for drafts
    int trials_ = 0;
    MemoryChange change_;
};

}  // namespace

MemoryChange distilled(const Records& records, const ProblemRecord& record, const CheckSettings& check,
                       ScheduleSpace& space, const Verify& verify, const std::vector<std::string>& tags) try {
    const auto* best = record.best(check);
    if (best == nullptr || !best->candidate.schedule || best->candidate.schedule->empty() ||
        best->verdict.awaits_timing())
        return {};
    return Still(records, record, check, space, verify, tags).run();
} catch (const compiler::Unsupported&) {
    return {};  // it was written for other hardware
}

std::vector<std::string> due_to_retire(const Memory& memory, const Attempt& attempt) {
    std::map<std::string, int> tries;
    for (const auto& update : attempt.updates)
        tries[update.item] += update.evidence && update.is_visit && update.stage == Stage::Refining ? 1 : 0;
    std::vector<std::string> due;
    for (const auto& [id, count] : tries) {
        const auto* item = memory.find(id);
        if (item == nullptr || !item->is_distilled() || item->is_steered() || item->edited) continue;
        // Only as it passes the limit, so that one which the user has freed since stays free.
        const auto value = memory.values().now().in_context(attempt.target).overall(id, Stage::Refining);
        if (value.wins == 0 && value.visits >= kTriesToRetire && value.visits - count < kTriesToRetire)
            due.push_back(id);
    }
    return due;
}

}  // namespace evokernel
