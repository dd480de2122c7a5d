#include "tests/support/large_workspace.h"

#include "core/base/hash.h"
#include "core/workspace/tables.h"
#include "core/workspace/workspace.h"
#include "tests/support/random_words.h"

namespace evokernel::testing {
namespace {

constexpr auto kTarget = "ascend-emu";

std::string commit_of(std::size_t attempt) { return content_hash({std::to_string(attempt)}) + "00000000"; }

}  // namespace

Problem made_up_problem(std::size_t index) {
    const auto name = fmt::format("task_{}", index);
    const TaskSource task{name, std::string(1200, '#')};
    return {.id = content_hash({name}),
            .target = kTarget,
            .task = task,
            .sizes = {{"rows", 1024}},
            .runnable = task};
}

Attempt made_up_attempt(const Problem& problem, int number, int pool, Random& random) {
    const Gate passed{GateStatus::Passed, "8 of 8 trials passed"};
    const double reward = random.uniform() - 0.5;
    Attempt attempt{.problem = problem.id,
                    .task = problem.task.name,
                    .target = kTarget,
                    .number = number,
                    .stage = Stage::Refining,
                    .author = {"builtin"},
                    .candidate = {Source::from_text(random_words(1000, random)), random_words(8, random)},
                    .verdict = {.anti_hack = passed, .compile = passed, .correctness = passed},
                    .reward = Reward{reward, reward}};
    const double microseconds = 100.0 / number + 10 * random.uniform();
    attempt.verdict.latency =
        Latency{microseconds, microseconds, microseconds, LatencyKind::Modelled, "910B2", 1, {"memory"}};
    if (number > 1)
        attempt.verdict.comparison =
            Comparison{reward > 0.3 ? Standing::Faster : Standing::Slower, 1 + reward};
    for (int i = 0; i < pool; ++i) {
        attempt.retrieval.pool.push_back({.item = fmt::format("item/{}", random.below(10000)),
                                          .kind = ItemKind::Trace,
                                          .title = random_words(6, random),
                                          .similarity = random.uniform(),
                                          .admission = Admission::PassedOver});
    }
    for (const auto& item : {fmt::format("item/{}", random.below(10000)),
                             fmt::format("item/{}", random.below(10000)), attempt.start_point_id()})
        attempt.updates.push_back({item, Stage::Refining, kTarget, reward, 0.2});
    return attempt;
}

MemoryItem made_up_item(std::size_t index, Random& random) {
    return {.id = fmt::format("item/{}", index),
            .kind = static_cast<ItemKind>(1 + index % 3),
            .targets = {kTarget},
            .title = random_words(6, random),
            .text = random_words(50, random),
            .tags = {random_words(1, random), random_words(3, random)},
            .origin = commit_of(index),
            .task = fmt::format("task_{}", index / kAttemptsPerProblem),
            .author = "builtin"};
}

void fill_database(const fs::path& folder, std::size_t items, std::size_t attempts) {
    const Database database(Workspace(folder, Workspace::Access::Write).folder() / "workspace.db");
    database.execute_script(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -100000");
    Random random(1);
    database.transaction([&] {
        Problem problem;
        for (std::size_t i = 0; i < std::max(items, attempts); ++i) {
            MemoryChange learned;
            if (i < items) learned.added.push_back(made_up_item(i, random));
            if (i < attempts) {
                const auto number = static_cast<int>(i % kAttemptsPerProblem) + 1;
                if (number == 1) tables::write(database, problem = made_up_problem(i / kAttemptsPerProblem));
                auto attempt = made_up_attempt(problem, number, 0, random);
                attempt.commit = commit_of(i);
                if (number > 1) attempt.parent = commit_of(i - 1);
                tables::write(database, attempt);
                for (const auto& update : attempt.updates)
                    learned.updates.push_back({attempt.commit, update});
                if (i < items && learned.added[0].kind == ItemKind::Trace)
                    learned.added[0].code = attempt.candidate.source.text();
            }
            tables::write(database, learned);
        }
    });
}

}  // namespace evokernel::testing
