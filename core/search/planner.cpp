#include "core/search/planner.h"

#include <cmath>

#include "core/base/hash.h"
#include "core/base/mapped.h"
#include "core/domain/authorship.h"
#include "core/generate/bans.h"
#include "core/generate/confinement.h"
#include "core/generate/folding.h"
#include "core/generate/review.h"
#include "core/generate/task_words.h"
#include "core/generate/templates.h"
#include "core/memory/api_lookup.h"
#include "core/memory/words.h"
#include "core/search/recipe_choice.h"
#include "core/search/start_points.h"

namespace evokernel {
namespace {

constexpr std::size_t kQueryFeedbackBytes = 400;
constexpr std::string_view kProjectCategory = "project";
constexpr std::size_t kMostMatches = 8;
constexpr std::size_t kNamesAsTags = 4;
constexpr std::size_t kShortestProseWord = 5;

// A slower kernel is refined by recipes only if it is this close to the best, in log speed-up.
constexpr double kWidestGap = 0.2;
constexpr std::size_t kMostStarts = 3;

/// To weigh a recipe is to compile the task, which for an unrolled loop would delay its draft by minutes.
constexpr std::size_t kMostNodesForBoldDraft = 1000;

/// The best parts together get an attempt of their own if they are known to gain this much.
constexpr double kSureGain = 0.05;

/// Epsilon falls over the budget, and lambda doubles for every two attempts without progress.
Policy policy_for(const ProblemRecord& record, const SearchOptions& options) {
    const auto& method = options.method;
    const double progress = std::min(
        1.0, record.generated(options.check) / std::max(options.budget_for(record.problem.id) - 1.0, 1.0));
    return {.lambda = std::min(method.lambda << std::min(record.stalled(options.check) / 2, 10),
                               std::max(method.lambda, method.lambda_max)),
            .epsilon = method.strategy == Strategy::EvoKernel
                           ? 0
                           : std::lerp(method.epsilon_start, method.epsilon_end, progress),
            .strategy = method.strategy};
}

/// What went wrong in the last attempt, if anything did.
std::string last_failure(const Context& context) {
    return context.last() == nullptr ? "" : context.last()->verdict.feedback();
}

/// The need in prose, most pressing part first, since an embedding model reads only so far.
std::string need_of(const Context& context, const std::vector<std::string>& tags) {
    const auto& problem = context.problem;
    auto text =
        fmt::format("{}\n\nA kernel for {}: {}. {}\n{}", abridge(last_failure(context), kQueryFeedbackBytes),
                    replace_all(problem.task.name, "_", " "), join(tags, ", "), prose_in(problem),
                    join(names_in(problem), " "));
    if (context.start != nullptr) {
        const auto& profile = context.start->verdict.latency->profile;
        text += fmt::format("\n\nMake it faster. The bottleneck is {}. {}", profile.bottleneck,
                            profile.diagnosis);
    }
    return std::string(trim(text));
}

/// Notes which of the query's words each item has too, other than those that frame every query.
void note_matches(std::vector<PoolEntry>& pool, const Memory& memory, const Query& query,
                  const std::string& bottleneck) {
    auto prose = words_in(query.text);
    std::erase_if(prose, [](const std::string& word) {
        return word.size() < kShortestProseWord || word == "kernel" || word == "faster" ||
               word == "bottleneck";
    });
    const auto has = [](const auto& words, const auto& word) { return std::ranges::count(words, word) > 0; };
    for (auto& entry : pool) {
        const auto& item = *memory.find(entry.item);
        const auto title = words_in(item.title);
        const auto text = words_in(item.text);
        std::set<std::string> seen;
        const auto add = [&](const std::string& word, const char* remark = "") {
            if (entry.matched.size() < kMostMatches && seen.insert(word).second)
                entry.matched.push_back(word + remark);
        };
        if (has(item.tags, bottleneck)) add(bottleneck, " (the bottleneck)");
        for (const auto& tag : query.tags) {
            if (has(item.tags, tag) || has(title, tag) || has(text, tag)) add(tag);
        }
        for (const auto& word : prose) {
            if (has(title, word)) add(word);
        }
    }
}

std::string early_stop(double least_gain, const std::string& evidence) {
    return fmt::format(
        "nothing is likely to gain {:g}% ({}); to go on, set `least_gain = 0` under `[method]` in "
        "evokernel.toml",
        100 * least_gain, evidence);
}

bool was_tried_in(const std::vector<const Attempt*>& history, const MemoryItem& item) {
    return std::ranges::any_of(history, [&](const Attempt* attempt) {
        const auto entry = std::ranges::find(attempt->retrieval.pool, item.id, &PoolEntry::item);
        return entry != attempt->retrieval.pool.end() && entry->was_used();
    });
}

void note_wishes(const TaskWishes& wishes, Plan& plan) {
    add_note(plan, wishes.notes);
    if (plan.attempt.parent.empty()) return;
    auto& noted = plan.attempt.interventions;
    if (!wishes.aim.empty()) noted.push_back({Intervention::Kind::Aimed, wishes.aim});
    if (wishes.frozen.empty()) return;
    const auto names = join(mapped(wishes.frozen, &FrozenPart::name), ", ");
    noted.push_back({Intervention::Kind::Frozen, names});
    if (plan.question) plan.question->request.user += "\n\n" + fill_template("frozen", {{"parts", names}});
}

}  // namespace

Planner::Planner(const Records& records, const Roles& roles, const SearchOptions& options, Subject subject,
                 Place place, const Wishes& wishes)
    : memory_(records.memory()),
      record_(records.problem(place.problem)),
      roles_(roles),
      options_(options),
      subject_(std::move(subject)),
      place_(std::move(place)),
      wishes_(options.wishes_for(place_.problem)),
      wanted_(record_.find(wishes.start)),
      least_gain_(wishes.is_asked_for || wanted_ != nullptr || options.method.least_gain == 0
                      ? -HUGE_VAL
                      : options.method.least_gain),
      times_(record_.under(options.check)),
      random_(stable_hash(
          fmt::format("{} {} {}", options.seed, place_.problem, record_.generated(options.check)))),
      policy_(policy_for(record_, options)),
      is_drafting_(record_.best(options.check) == nullptr || options.method.strategy == Strategy::PassAtK),
      may_draft_(is_drafting_) {
    if (!wishes.part.empty()) wishes_.aim = wishes.part;
    if (is_drafting_) return;
    // A start point's value belongs to this problem alone, so no other in the round can have moved it.
    starts_ = start_points(record_, memory_.values(), times_, options,
                           merit_of_starts(options.method, roles.refiner->recipe_user() != nullptr), wanted_);
    // If the only start points are someone else's, the built-in generator may still have a draft of its own.
    may_draft_ =
        roles.refiner->model() == nullptr && std::ranges::none_of(starts_, [&](const PoolEntry& start) {
            return is_all_generated(attempt_at(start).candidate);
        });
    if (wishes_.frozen.empty()) return;
    std::erase_if(starts_,
                  [&](const PoolEntry& start) { return broken_by(attempt_at(start).candidate, wishes_); });
    may_draft_ = false;
    refusal_ = "no kernel to start from has all the frozen parts";
}

const Attempt& Planner::attempt_at(const PoolEntry& start) const {
    return *std::ranges::find(record_.attempts, start.item, &Attempt::start_point_id);
}

/// The faster start points that recipes could refine, and that are as wholly the compiler's as this one is.
std::vector<const PoolEntry*> Planner::refused_peers(const PoolEntry& start) const {
    const auto& own = attempt_at(start).candidate;
    std::vector<const PoolEntry*> peers;
    for (const auto& other : refused_starts_) {
        const auto& candidate = attempt_at(other).candidate;
        if (own.schedule && candidate.schedule && is_all_generated(candidate) == is_all_generated(own))
            peers.push_back(&other);
    }
    return peers;
}

/// It must be close to its peers, and formed in another way, or whatever helps it would help those too.
bool Planner::has_real_chance(const PoolEntry& start) const {
    const auto peers = refused_peers(start);
    const auto is_formed_alike = [&](const PoolEntry* other) {
        return std::ranges::equal(attempt_at(*other).candidate.parts, attempt_at(start).candidate.parts, {},
                                  &Part::key, &Part::key);
    };
    return !options_.method.works_by_parts() || peers.empty() ||
           (start.q_before >= peers.front()->q_before - kWidestGap && peers.size() < kMostStarts &&
            std::ranges::none_of(peers, is_formed_alike));
}

bool Planner::choose_start() {
    const bool has_more = !starts_.empty();
    std::erase_if(starts_, [&](const PoolEntry& start) { return !has_real_chance(start); });
    if (starts_.empty()) {
        if (has_more || !refused_starts_.empty())
            refusal_ = early_stop_.empty() ? "the generator has nothing left to try" : early_stop_;
        return std::exchange(may_draft_, false);
    }
    const auto by_hand = wanted_ == nullptr
                             ? starts_.end()
                             : std::ranges::find(starts_, wanted_->start_point_id(), &PoolEntry::item);
    const auto merit = by_hand != starts_.end()
                           ? Merit::Hand
                           : merit_of_starts(options_.method, generator()->recipe_user() != nullptr);
    if (merit == Merit::Hand) std::rotate(starts_.begin(), by_hand, by_hand + 1);
    if (options_.method.strategy == Strategy::EvoKernel &&
        starts_.front().promise.value_or(HUGE_VAL) < least_gain_) {
        refusal_ =
            early_stop(least_gain_, fmt::format("{} attempts have not", record_.stalled(options_.check)));
        return false;
    }
    choose_epsilon_greedily(starts_, 1, merit == Merit::Value ? policy_.epsilon : 0, merit, random_);
    return true;
}

Context Planner::retrieve() {
    const auto& method = options_.method;
    Context context{
        .problem = record_.problem, .seed = random_.next(), .check = options_.check, .method = method};
    if (!starts_.empty()) {
        context.start = &attempt_at(starts_.front());
        context.wishes = wishes_;
    }
    if (method.strategy != Strategy::PassAtK) context.history = record_.under(options_.check);
    context.most_tokens = place_.prompt_tokens[generator()->name()];
    if (generator()->model() == nullptr || method.shares_memory()) {
        context.pins = memory_.steered(Steering::Pinned, record_.problem.reach());
        std::erase_if(context.pins, [&](const MemoryItem* item) {
            return (!method.shares_memory() && !item->is_seed()) ||
                   (!method.traces && item->kind == ItemKind::Trace);
        });
        context.bans = bans_for(record_.problem.reach(), memory_);

        const bool applies_recipes = generator()->recipe_user() != nullptr;
        const bool has_schedule =
            applies_recipes && context.start != nullptr && context.start->candidate.schedule;

        const bool has_news = has_schedule && method.works_by_parts() && set_base(context);
        const bool weighs = has_schedule && method.strategy == Strategy::EvoKernel;
        const bool is_plain = applies_recipes && context.start == nullptr && method.draft_items == 0;
        if (!is_plain) retrieve_items(context, !weighs && !has_news);
        if (weighs && !has_news)
            weigh_recipes(context, static_cast<std::size_t>(method.context_items), least_gain_);
        if (applies_recipes && context.start == nullptr) add_to_draft(context);
    }
    retrieval_.seed = context.seed;
    retrieval_.in_memory = place_.moment.items;
    retrieval_.usual_lambda = method.lambda;
    retrieval_.borrowed = std::exchange(borrowed_, {});
    return context;
}

std::optional<Plan> Planner::generate(const Context& context) {
    auto plan = plan_of(generator(), context, std::exchange(retrieval_, {}));
    if (!plan) {
        if (is_drafting_) refusal_ = plan.error();
        if (starts_.empty()) return std::nullopt;
        auto& refused = refused_starts_.emplace_back(std::move(starts_.front()));
        starts_.erase(starts_.begin());
        refused.chosen = false;
        refused.admission = Admission::Refused;
        refused.detail = early_stop_.empty() ? plan.error() : "no item was likely to gain from it";
        return std::nullopt;
    }
    if (plan->question)
        plan->question->request.label = call_label(record_.problem, record_.generated(options_.check) + 1);
    note_wishes(wishes_, *plan);
    if (!starts_.empty()) {
        starts_.front().credited = true;
        starts_.insert(starts_.end(), refused_starts_.begin(), refused_starts_.end());
        plan->attempt.retrieval.start_points = std::move(starts_);
    }
    return *std::move(plan);
}

bool Planner::set_base(Context& context) try {
    auto& user = *generator()->recipe_user();
    // What a new pin or ban does is timed alone.
    if (user.is_new(context, user.schedule_for(context)))
        return options_.method.strategy == Strategy::EvoKernel;
    if (context.start == wanted_ || wishes_.confines()) return false;
    auto& space = user.space(record_.problem);
    const auto own = space.with(context.start->candidate.schedule.value(), "");
    context.base = times_.with_best_parts(space, own, borrowed_);
    const auto base = user.schedule_for(context);
    const auto time = times_.of(space, base, all_parts(space, base));
    const bool is_last = record_.generated(options_.check) + 1 >= options_.budget_for(place_.problem);
    return time && user.is_new(context, base) &&
           std::log(times_.best().value_or(0) / *time) > (is_last ? times_.noise() : kSureGain);
} catch (const compiler::Unsupported&) {
    return false;  // the generator will refuse it, and say why
}

void Planner::weigh_recipes(Context& context, std::size_t most, std::optional<double> least_promise) try {
    const auto values = Values::Past{&memory_.values(), place_.moment.updates};
    const auto peers =
        context.start == nullptr ? std::vector<const PoolEntry*>() : refused_peers(starts_.front());
    const double gap = peers.empty() ? 0 : peers.front()->q_before - starts_.front().q_before;
    // What has been tried from a faster start point is not tried again.
    for (auto& entry : retrieval_.pool) {
        if (peers.empty() || entry.admission != Admission::PassedOver ||
            !was_tried_in(context.history, *memory_.find(entry.item)))
            continue;
        entry.admission = Admission::Refused;
        entry.detail = "it has been tried on this task already";
    }
    const auto promise =
        choose_recipes({*generator()->recipe_user(), memory_, values.in_context(record_.problem.target),
                        times_, std::max(gap, 0.0), most, least_promise},
                       retrieval_.pool, context);
    if (promise && least_promise && *promise < *least_promise && early_stop_.empty()) {
        early_stop_ = early_stop(
            least_gain_, fmt::format("at best {:.2f}%", std::floor(1e4 * std::max(*promise, 0.0)) / 100));
    }
} catch (const compiler::Unsupported&) {
    return;  // likewise
}

Query Planner::query_for(const Context& context, Stage stage) const {
    const auto& method = options_.method;
    auto& reader = *generator();
    Query query{.tags = subject_.tags,
                .stage = stage,
                .target = record_.problem.target,
                .quotas = reader.quotas(stage, static_cast<std::size_t>(method.context_items)),
                .objection = [&](const MemoryItem& item) { return reader.objection(context, item); },
                .task = record_.problem.task.name,
                .situation = subject_.situation};
    if (context.start != nullptr) {
        query.situation.bottleneck = context.start->verdict.latency->profile.bottleneck;
        query.tags.push_back(query.situation.bottleneck);
    }
    if (!method.traces)
        std::erase_if(query.quotas,
                      [](const Quota& quota) { return quota.kinds == std::vector{ItemKind::Trace}; });
    if (reader.model() != nullptr) {
        query.text = need_of(context, subject_.tags);
        // People write of "rotary", where a graph has only `mul` and `cat`.
        auto names = names_in(record_.problem);
        names.resize(std::min(names.size(), kNamesAsTags));
        query.tags.insert(query.tags.end(), names.begin(), names.end());
        return query;
    }
    // The built-in generator can do nothing without recipes, so it keeps those that it was shipped with.
    if (!method.shares_memory() || stage == Stage::Drafting)
        query.admits = [&, stage](const MemoryItem& item) {
            return (method.shares_memory() || item.is_seed()) && reader.considers(stage, item);
        };
    if (reader.recipe_user() == nullptr) return query;
    if (method.strategy == Strategy::Similarity)
        query.was_tried = [&](const MemoryItem& item) { return was_tried_in(context.history, item); };
    // Whether a recipe suits a part is told far better by its value than by its tags.
    if (method.strategy == Strategy::EvoKernel)
        query.is_always_pooled = [this](const MemoryItem& item) {
            if (!item.recipe || item.kind != ItemKind::Practice) return false;
            const Values::Past values{&memory_.values(), place_.moment.updates};
            return !item.is_distilled() || item.recipe->body ||
                   values.in_context(record_.problem.target).has_won_on(item.id, subject_.situation.work);
        };
    return query;
}

void Planner::retrieve_items(Context& context, bool fills_slots) {
    auto query = query_for(context, context.stage());
    auto policy = policy_;
    policy.fills_slots = fills_slots;
    retrieval_ = evokernel::retrieve(memory_, place_.moment, query, policy, random_);
    note_matches(retrieval_.pool, memory_, query, query.situation.bottleneck);
    if (generator()->model() != nullptr) add_api_templates(context, std::move(query));
    context.items = chosen_items();
}

/// The pins, and whatever is likely to gain on top of the draft's recipe. After a failure, only the pins.
void Planner::add_to_draft(Context& context) {
    const auto& method = options_.method;
    const bool has_failed = std::ranges::any_of(context.history, [](const Attempt* attempt) {
        return attempt->candidate.schedule && !attempt->verdict.feasible();
    });
    const auto& graph = record_.problem.graph;
    const bool is_long = graph && graph->nodes.size() > kMostNodesForBoldDraft;
    const bool is_bold = method.strategy == Strategy::EvoKernel && method.draft_items > 1 &&
                         !context.items.empty() && !has_failed && !is_long;
    auto query = query_for(context, Stage::Refining);
    query.admits = [&](const MemoryItem& item) {
        // A draft beside other people's kernels is there to show what the compiler can do.
        // No usual step is dropped on a guess, since nothing would then show what it gains.
        return item.category != kDraftCategory && item.recipe && (is_drafting_ || !item.recipe->body) &&
               ((is_bold && !item.recipe->takes_step_out) || context.is_pinned(&item));
    };
    auto policy = policy_;
    policy.fills_slots = false;
    auto further = evokernel::retrieve(memory_, place_.moment, query, policy, random_);
    retrieval_.searched += further.searched;
    auto first = std::exchange(retrieval_.pool, std::move(further.pool));
    note_matches(retrieval_.pool, memory_, query, "");
    if (is_bold) weigh_recipes(context, static_cast<std::size_t>(method.draft_items) - 1, std::nullopt);
    retrieval_.pool.insert(retrieval_.pool.begin(), first.begin(), first.end());
    std::ranges::stable_partition(retrieval_.pool, &PoolEntry::chosen);
}

/// They are not chosen by value, but by what the work needs and by the names in the code that is shown.
void Planner::add_api_templates(const Context& context, Query query) {
    auto needs = generator()->api_needs(context);
    if (!needs) return;
    // The compiler's own code uses only what it shows the use of.
    const auto* own = context.start != nullptr ? context.start : context.last();
    auto code = own == nullptr ? "" : shown_kernel(own->candidate);
    // A draft has room for one example, and is likely to follow it.
    const auto items = chosen_items();
    const auto example = std::ranges::find(items, ItemKind::Trace, &MemoryItem::kind);
    if (context.start == nullptr && example != items.end() && !(*example)->code.starts_with(kGeneratedBanner))
        code += "\n" + (*example)->code;
    const bool for_project = generator()->writes_project(context);
    if (for_project) query.tags.emplace_back(kProjectCategory);
    const ApiQuery api{.target = query.target,
                       .diagnostics = last_failure(context),
                       .code = code,
                       .text = query.text,
                       .tags = query.tags,
                       .count = static_cast<std::size_t>(options_.method.api_items),
                       .task = query.task,
                       .needs = *std::move(needs),
                       .has_bundle = context.start == nullptr};
    for (auto& entry : look_up_api(memory_, place_.moment, api)) {
        const auto& item = *memory_.find(entry.item);
        if (for_project || context.is_pinned(&item) || !item.category.starts_with(kProjectCategory))
            retrieval_.pool.push_back(std::move(entry));
    }
    std::ranges::stable_partition(retrieval_.pool, &PoolEntry::chosen);
}

std::vector<const MemoryItem*> Planner::chosen_items() const {
    std::vector<const MemoryItem*> items;
    for (const auto& entry : retrieval_.pool) {
        if (entry.chosen) items.push_back(memory_.find(entry.item));
    }
    return items;
}

}  // namespace evokernel
