#include "core/search/planner.h"

#include <cmath>

#include "core/base/hash.h"
#include "core/domain/latencies.h"
#include "core/domain/verdict_text.h"
#include "core/generate/bans.h"
#include "core/generate/review.h"
#include "core/memory/api_lookup.h"
#include "core/memory/words.h"

namespace evokernel {
namespace {

constexpr std::size_t kQueryFeedbackBytes = 400;
constexpr std::string_view kProjectCategory = "project";
constexpr std::size_t kMostMatches = 8;
constexpr std::size_t kShortestProseWord = 5;

bool starts_by_value(const Method& method) {
    return method.strategy == Strategy::EvoKernel && method.start_from == StartRule::Value;
}

/// Epsilon falls over the budget, and lambda doubles for every two attempts without progress.
Policy policy_for(const ProblemRecord& record, const SearchOptions& options) {
    const auto& method = options.method;
    const double progress =
        std::min(1.0, record.generated(options.check) / std::max(method.budget - 1.0, 1.0));
    return {.lambda = std::min(method.lambda << std::min(record.stalled(options.check) / 2, 10),
                               std::max(method.lambda, method.lambda_max)),
            .epsilon = std::lerp(method.epsilon_start, method.epsilon_end, progress),
            .strategy = method.strategy};
}

/// Every feasible kernel, best first by the strategy's measure. One that waits to be timed has no standing
/// yet.
std::vector<PoolEntry> start_points(const ProblemRecord& record, const Values& values,
                                    const SearchOptions& options, const Attempt* wanted) {
    auto feasible = record.feasible(options.check);
    const auto* best = record.best(options.check);
    std::erase_if(feasible, [&](const Attempt* attempt) {
        return attempt->verdict.awaits_timing() && attempt != best && attempt != wanted;
    });
    sort_by_latency(feasible, *best);
    std::vector<PoolEntry> entries;
    for (const auto* attempt : feasible) {
        const auto value = values.of(attempt->start_point_id(), Stage::Refining, attempt->target);
        entries.push_back(
            {.item = attempt->start_point_id(),
             .title = fmt::format("#{}, {}", attempt->number, describe_result(attempt->verdict)),
             .q_before = value.q,
             .q_after = value.q,
             .visits = value.visits});
    }
    if (starts_by_value(options.method))
        std::ranges::stable_sort(entries, std::greater{}, &PoolEntry::q_before);
    return entries;
}

/// What went wrong in the last attempt, if anything did.
std::string last_failure(const Context& context) {
    return context.last() == nullptr ? "" : context.last()->verdict.feedback();
}

/// The need in prose, most pressing part first, since an embedding model reads only so far.
std::string need_of(const Context& context, const std::vector<std::string>& tags) {
    auto text = abridge(last_failure(context), kQueryFeedbackBytes);
    if (context.start != nullptr) {
        const auto& profile = context.start->verdict.latency->profile;
        text += fmt::format("\n\nMake it faster. The bottleneck is {}. {}", profile.bottleneck,
                            profile.diagnosis);
    }
    const auto name = replace_all(context.problem.task.name, "_", " ");
    return std::string(trim(fmt::format("{}\n\nA kernel for {}: {}", text, name, join(tags, ", "))));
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

}  // namespace

Planner::Planner(const Records& records, const Roles& roles, const SearchOptions& options,
                 const std::vector<std::string>& tags, Place place, const std::string& start)
    : memory_(records.memory()),
      record_(records.problem(place.problem)),
      roles_(roles),
      options_(options),
      tags_(tags),
      place_(std::move(place)),
      wanted_(record_.find(start)),
      random_(stable_hash(
          fmt::format("{} {} {}", options.seed, place_.problem, record_.generated(options.check)))),
      policy_(policy_for(record_, options)),
      is_drafting_(record_.best(options.check) == nullptr || options.method.strategy == Strategy::PassAtK),
      // If the only start points are someone else's, the built-in generator may still have a draft of its
      // own.
      may_draft_(is_drafting_ || roles.refiner->model() == nullptr) {
    // A start point's value belongs to this problem alone, so no other in the round can have moved it.
    if (!is_drafting_) starts_ = start_points(record_, memory_.values(), options, wanted_);
}

bool Planner::choose_start() {
    if (starts_.empty()) return std::exchange(may_draft_, false);
    const auto by_hand = wanted_ == nullptr
                             ? starts_.end()
                             : std::ranges::find(starts_, wanted_->start_point_id(), &PoolEntry::item);
    const auto merit = by_hand != starts_.end()           ? Merit::Hand
                       : starts_by_value(options_.method) ? Merit::Value
                                                          : Merit::Latency;
    if (merit == Merit::Hand) std::rotate(starts_.begin(), by_hand, by_hand + 1);
    choose_epsilon_greedily(starts_, 1, merit == Merit::Value ? policy_.epsilon : 0, merit, random_);
    return true;
}

Context Planner::retrieve() {
    Context context{.problem = record_.problem, .seed = random_.next(), .check = options_.check};
    if (!starts_.empty())
        context.start = &*std::ranges::find(record_.attempts, starts_.front().item, &Attempt::start_point_id);
    if (options_.method.strategy != Strategy::PassAtK) context.history = record_.under(options_.check);
    context.most_tokens = place_.prompt_tokens[generator()->name()];
    retrieve_items(context);
    retrieval_.seed = context.seed;
    context.items = chosen_items();
    return context;
}

std::optional<Plan> Planner::generate(const Context& context) {
    auto plan = plan_of(generator(), context, std::exchange(retrieval_, {}));
    if (!plan) {
        refusal_ = starts_.empty() && !is_drafting_ ? "the generator has nothing left to try" : plan.error();
        if (starts_.empty()) return std::nullopt;
        auto& refused = refused_starts_.emplace_back(std::move(starts_.front()));
        starts_.erase(starts_.begin());
        refused.chosen = false;
        refused.admission = Admission::Refused;
        refused.detail = refusal_;
        return std::nullopt;
    }
    if (plan->question)
        plan->question->request.label = call_label(record_.problem, record_.generated(options_.check) + 1);
    if (!starts_.empty()) {
        starts_.front().credited = true;
        starts_.insert(starts_.end(), refused_starts_.begin(), refused_starts_.end());
        plan->attempt.retrieval.start_points = std::move(starts_);
    }
    return *std::move(plan);
}

void Planner::retrieve_items(Context& context) {
    const auto& method = options_.method;
    auto& reader = *generator();
    const bool reads_prose = reader.model() != nullptr;
    if (reads_prose && !method.shares_memory()) return;

    Query query{.tags = tags_,
                .stage = context.stage(),
                .target = record_.problem.target,
                .quotas = reader.quotas(context.stage(), static_cast<std::size_t>(method.context_items)),
                .objection = [&](const MemoryItem& item) { return reader.objection(context, item); },
                .task = record_.problem.task.name};
    const auto bottleneck =
        context.start == nullptr ? "" : context.start->verdict.latency->profile.bottleneck;
    if (context.start != nullptr) query.tags.push_back(bottleneck);
    if (reads_prose) query.text = need_of(context, tags_);
    // The built-in generator can do nothing without recipes, so it keeps those that it was shipped with.
    if (!method.shares_memory() || (!reads_prose && context.stage() == Stage::Drafting))
        query.admits = [&](const MemoryItem& item) {
            return (method.shares_memory() || item.is_seed()) && reader.considers(context.stage(), item);
        };
    if (!method.traces)
        std::erase_if(query.quotas,
                      [](const Quota& quota) { return quota.kinds == std::vector{ItemKind::Trace}; });
    context.pins = memory_.steered(Steering::Pinned, record_.problem.reach());
    std::erase_if(context.pins, [&](const MemoryItem* item) {
        return (query.admits && !query.admits(*item)) || (!method.traces && item->kind == ItemKind::Trace);
    });
    context.bans = bans_of(memory_.steered(Steering::Banned, record_.problem.reach()), memory_);
    retrieval_ = evokernel::retrieve(memory_, place_.moment, query, policy_, random_);
    note_matches(retrieval_.pool, memory_, query, bottleneck);
    if (reads_prose) add_api_templates(context, std::move(query));
}

/// They are not chosen by value, but by the names in the code that the model is about to read.
void Planner::add_api_templates(const Context& context, Query query) {
    const auto* own = context.start != nullptr ? context.start : context.last();
    auto code = own == nullptr ? "" : own->candidate.source.text();
    for (const auto* item : chosen_items()) code += "\n" + item->code;
    const bool for_project = generator()->writes_project(context);
    if (for_project) query.tags.emplace_back(kProjectCategory);
    const ApiQuery api{.target = query.target,
                       .diagnostics = last_failure(context),
                       .code = code,
                       .text = query.text,
                       .tags = query.tags,
                       .count = static_cast<std::size_t>(options_.method.api_items),
                       .task = query.task};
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
