#include "core/service/planner.h"

#include <cmath>

#include "core/base/hash.h"
#include "core/domain/latencies.h"
#include "core/domain/verdict_text.h"
#include "core/generate/review.h"
#include "core/memory/api_lookup.h"
#include "core/service/pool_notes.h"

namespace evokernel {
namespace {

constexpr std::size_t kQueryFeedbackBytes = 400;
constexpr std::string_view kProjectCategory = "project";

bool starts_by_value(const Method& method) {
    return method.strategy == Strategy::EvoKernel && method.start_from == StartRule::Value;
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
             .kind = "start point",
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

/// The code whose API names the model is about to read.
std::string code_in(const Context& context) {
    const auto* own = context.start != nullptr ? context.start : context.last();
    auto code = own == nullptr ? "" : own->candidate.source.text();
    for (const auto* item : context.items) code += "\n" + item->code;
    return code;
}

}  // namespace

tl::expected<Plan, std::string> Planner::plan(const ProblemRecord& record, const Memory::Moment& moment,
                                              const std::string& start) {
    Random random(stable_hash(
        fmt::format("{} {} {}", options_.seed, record.problem.id, record.generated(options_.check))));
    const bool is_drafting =
        record.best(options_.check) == nullptr || options_.method.strategy == Strategy::PassAtK;
    return is_drafting ? plan_from(record, nullptr, moment, random)
                       : plan_refinement(record, moment, record.find(start), random);
}

const std::vector<std::string>& Planner::tags(const Problem& problem) {
    if (!tags_.contains(problem.id)) tags_[problem.id] = tags_of(problem);
    return tags_.at(problem.id);
}

/// Epsilon falls over the budget, and lambda doubles for every two attempts without progress.
Policy Planner::policy_for(const ProblemRecord& record) const {
    const auto& method = options_.method;
    const double progress =
        std::min(1.0, record.generated(options_.check) / std::max(method.budget - 1.0, 1.0));
    return {.lambda = std::min(method.lambda << std::min(record.stalled(options_.check) / 2, 10),
                               std::max(method.lambda, method.lambda_max)),
            .epsilon = std::lerp(method.epsilon_start, method.epsilon_end, progress),
            .strategy = method.strategy};
}

Retrieval Planner::retrieve_for(const ProblemRecord& record, const Context& context, Generator& generator,
                                const Memory::Moment& moment, Random& random) {
    const auto& method = options_.method;
    const bool reads_prose = generator.model() != nullptr;
    const bool shares_memory =
        method.strategy == Strategy::EvoKernel || method.strategy == Strategy::Similarity;
    if (reads_prose && !shares_memory) return {};

    Query query{.tags = tags(record.problem),
                .stage = context.stage(),
                .target = record.problem.target,
                .quotas = generator.quotas(context.stage(), static_cast<std::size_t>(method.context_items)),
                .objection = [&](const MemoryItem& item) { return generator.objection(context, item); }};
    if (context.start != nullptr) query.tags.push_back(context.start->verdict.latency->profile.bottleneck);
    if (reads_prose) query.text = need_of(context, tags(record.problem));
    // The built-in generator can do nothing without recipes, so it keeps those that it was shipped with.
    if (!shares_memory) query.admits = [](const MemoryItem& item) { return item.origin == "seed"; };
    if (!method.traces)
        std::erase_if(query.quotas,
                      [](const Quota& quota) { return quota.kinds == std::vector{ItemKind::Trace}; });
    auto retrieval = retrieve(records_.memory(), moment, query, policy_for(record), random);
    note_matches(retrieval.pool, records_.memory(), query, context);
    if (!reads_prose) return retrieval;

    auto with_items = context;
    with_items.items = chosen_items(retrieval);
    const bool for_project = generator.writes_project(context);
    if (for_project) query.tags.emplace_back(kProjectCategory);
    const ApiQuery api{.target = query.target,
                       .diagnostics = last_failure(context),
                       .code = code_in(with_items),
                       .text = query.text,
                       .tags = query.tags,
                       .count = static_cast<std::size_t>(method.api_items)};
    for (auto& entry : look_up_api(records_.memory(), moment, api)) {
        const auto& item = *records_.memory().find(entry.item);
        if (for_project || item.steering == Steering::Pinned || !item.category.starts_with(kProjectCategory))
            retrieval.pool.push_back(std::move(entry));
    }
    std::ranges::stable_partition(retrieval.pool, &PoolEntry::chosen);
    return retrieval;
}

std::vector<const MemoryItem*> Planner::chosen_items(const Retrieval& retrieval) const {
    std::vector<const MemoryItem*> items;
    for (const auto& entry : retrieval.pool) {
        if (entry.chosen) items.push_back(records_.memory().find(entry.item));
    }
    return items;
}

tl::expected<Plan, std::string> Planner::plan_from(const ProblemRecord& record, const Attempt* start,
                                                   const Memory::Moment& moment, Random& random) {
    auto& generator = start == nullptr ? *crew_.drafter : *crew_.refiner;
    Context context{
        .problem = record.problem, .start = start, .seed = random.next(), .check = options_.check};
    if (options_.method.strategy != Strategy::PassAtK) context.history = record.under(options_.check);
    auto retrieval = retrieve_for(record, context, generator, moment, random);
    context.items = chosen_items(retrieval);
    retrieval.seed = context.seed;

    auto proposal = generator.generate(context);
    if (!proposal) return tl::unexpected<std::string>(proposal.error());
    note_use(retrieval.pool, *proposal);
    if (proposal->question)
        proposal->question->request.label = call_label(record.problem, record.generated(options_.check) + 1);
    return Plan{.attempt = {.parent = start == nullptr ? "" : start->commit,
                            .author = generator.name(),
                            .candidate = std::move(proposal->candidate),
                            .retrieval = std::move(retrieval)},
                .question = std::move(proposal->question),
                .generator = &generator};
}

/// Chooses a start point epsilon-greedily, and again if the generator has nothing left for that one.
tl::expected<Plan, std::string> Planner::plan_refinement(const ProblemRecord& record,
                                                         const Memory::Moment& moment, const Attempt* wanted,
                                                         Random& random) {
    // A start point's value belongs to this problem alone, so no other task in the round can have moved it.
    auto pool = start_points(record, records_.memory().values(), options_, wanted);
    const bool by_value = starts_by_value(options_.method);
    std::vector<PoolEntry> exhausted;
    for (; !pool.empty(); pool.erase(pool.begin())) {
        const auto by_hand = wanted == nullptr
                                 ? pool.end()
                                 : std::ranges::find(pool, wanted->start_point_id(), &PoolEntry::item);
        if (by_hand != pool.end()) {
            std::rotate(pool.begin(), by_hand, by_hand + 1);
            choose_epsilon_greedily(pool, 1, 0, "hand", random);
        } else {
            choose_epsilon_greedily(pool, 1, by_value ? policy_for(record).epsilon : 0,
                                    by_value ? "value" : "latency", random);
        }
        const auto& start = *std::ranges::find(record.attempts, pool.front().item, &Attempt::start_point_id);
        auto plan = plan_from(record, &start, moment, random);
        if (plan) {
            pool.front().credited = true;
            pool.insert(pool.end(), exhausted.begin(), exhausted.end());
            plan->attempt.retrieval.start_points = std::move(pool);
            if (wanted != nullptr) {
                const auto refusal =
                    exhausted.empty() ? "" : fmt::format(", but {}", exhausted.front().reason);
                plan->attempt.interventions.push_back(
                    {"start point", fmt::format("#{}{}", wanted->number, refusal)});
            }
            return plan;
        }
        exhausted.push_back(pool.front());
        exhausted.back().chosen = false;
        exhausted.back().reason = plan.error();
    }
    if (crew_.refiner->model() != nullptr) return tl::unexpected<std::string>(exhausted.back().reason);
    // If the only start points are someone else's, the built-in generator may still have a draft of its own.
    auto draft =
        crew_.refiner->generate({.problem = record.problem, .history = record.under(options_.check)});
    if (!draft) return tl::unexpected<std::string>("the generator has nothing left to try");
    return Plan{.attempt = {.author = crew_.refiner->name(), .candidate = std::move(draft->candidate)}};
}

}  // namespace evokernel
