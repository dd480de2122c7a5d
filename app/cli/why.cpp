#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/base/mapped.h"
#include "core/service/account.h"
#include "core/service/explanation.h"

namespace evokernel::cli {
namespace {

Json entries_json(const Attempt& attempt, const std::vector<PoolEntry>& entries) {
    auto list = Json::array();
    for (const auto& entry : entries) {
        list.push_back(entry_json(entry));
        list.back()["explanation"] = describe_entry(attempt, entry);
    }
    return list;
}

void print_entries(const Attempt& attempt, const std::string& heading, const std::vector<PoolEntry>& entries,
                   std::string PoolEntry::* name) {
    if (entries.empty()) return;
    std::vector<std::vector<std::string>> rows{
        {"", heading, "Similarity", "Q before", "Give or take", "Q after", "Visits", "Reason", "Matched"}};
    for (const auto& entry : entries) {
        rows.push_back({entry.chosen ? "*" : "", entry.*name,
                        entry.similarity ? fmt::format("{:.2f}", *entry.similarity) : "",
                        fmt::format("{:+.3f}", entry.q_before),
                        entry.uncertainty ? fmt::format("{:.3f}", *entry.uncertainty) : "",
                        entry.credited ? fmt::format("{:+.3f}", entry.q_after) : "",
                        std::to_string(entry.visits), describe_reason(attempt, entry),
                        join(entry.matched, ", ")});
    }
    print_line("");
    print_table(rows);
}

ExitStatus why(const Arguments& arguments) {
    const Records records(arguments.engine.workspace, Workspace::Access::Read);
    const auto& attempt = records.attempt(arguments.attempt);
    const auto& retrieval = attempt.retrieval;
    const auto headline = headline_of(attempt, records.outline(attempt.problem).find(attempt.parent));
    if (arguments.json) {
        print_json({{"commit", attempt.commit},
                    {"stage", name_of(attempt.stage)},
                    {"headline", headline},
                    {"explanation", describe_retrieval(attempt)},
                    {"query", retrieval.query},
                    {"epsilon", retrieval.epsilon},
                    {"lambda", retrieval.lambda},
                    {"reward", or_null(attempt.reward, &Reward::raw)},
                    {"normalised_reward", or_null(attempt.reward, &Reward::normalised)},
                    {"changes", mapped(attempt.changes, encode<ChangeReward>)},
                    {"pool", entries_json(attempt, retrieval.pool)},
                    {"start_points", entries_json(attempt, retrieval.start_points)},
                    {"steering", attempt_json(attempt)["steering"]}});
        return ExitStatus::Done;
    }
    print_line(fmt::format("{} on {} #{}\n{}\n\n{}\n{}", attempt.task, attempt.target, attempt.number,
                           headline, describe_retrieval(attempt), describe_reward(attempt)));
    print_steering(attempt, records.problem(attempt.problem));
    for (const auto& entry : retrieval.pool) {
        if (entry.chosen && !entry.is_api()) print_line("- " + describe_entry(attempt, entry));
    }
    if (!retrieval.pool.empty())
        print_line(fmt::format("Query: {}\n{}", retrieval.query, describe_pool(attempt)));
    print_entries(attempt, "Item", retrieval.pool, &PoolEntry::item);
    print_entries(attempt, "Start point", retrieval.start_points, &PoolEntry::title);
    return ExitStatus::Done;
}

}  // namespace

void declare_why(Command& program) { program.add("why", "Explain what an attempt retrieved", why).attempt(); }

}  // namespace evokernel::cli
