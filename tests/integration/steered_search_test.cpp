// Pins, bans and redos with the built-in generator. No kernel is built: each step makes one a little faster.
#include <gmock/gmock.h>

#include "core/backend/language/language.h"
#include "core/generate/builtin.h"
#include "core/service/redo.h"
#include "core/verify/timing.h"
#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

Verdict faster_by_its_steps(const Problem&, const Source& source, const std::optional<Rival>& rival) {
    const auto opening = source.text().substr(0, source.text().size() - without_banner(source).size());
    Verdict verdict{.anti_hack = {GateStatus::Passed},
                    .compile = {GateStatus::Passed},
                    .correctness = {GateStatus::Passed},
                    .latency = Latency{1000.0 / static_cast<double>(1 + std::ranges::count(opening, '*'))}};
    if (rival) verdict.comparison = compare_latencies(*verdict.latency, rival->latency);
    return verdict;
}

class SteeredSearch : public ::testing::Test {
protected:
    static const Problem& problem() {
        static const auto loaded =
            lab().load(task_text("x: (x * 2).exp().softmax(-1) + 1", "torch.rand(64, 4096)"));
        return loaded;
    }

    Place place() const { return {problem().id, records.memory().now()}; }
    Attempt attempt(std::optional<Plan> plan = {}, const std::string& start = "") {
        Turn turn(place(), faster_by_its_steps, std::move(plan));
        turn.start = start;
        return *search.attempt(turn).get().value();
    }
    Attempt start_from(const std::string& steps) {
        return attempt(
            Plan{{.author = kHandEdit, .candidate = compiler_for(problem()).candidate_for({steps})}});
    }
    static std::string steps_of(const Attempt& attempt) { return attempt.candidate.schedule->text; }
    static std::string outline_of(const Attempt& attempt) {
        return compiler_for(problem()).outline_of(*attempt.candidate.schedule).steps;
    }
    static std::vector<std::string> used_by(const Attempt& attempt) {
        std::vector<std::string> used;
        for (const auto& entry : attempt.retrieval.pool) {
            if (entry.was_used()) used.push_back(entry.item);
        }
        return used;
    }

    TemporaryFolder folder = scratch_folder();
    Records records{folder.path(), Workspace::Access::Write};
    const ProblemRecord& record = records.add(problem());
    std::shared_ptr<BuiltinGenerator> generator = std::make_shared<BuiltinGenerator>();
    Search search{records, {generator, generator}, {.method = {.draft_items = 0, .least_gain = 0}}};
};

TEST_F(SteeredSearch, ARedoChangesItsItemAloneAndEveryNamedItemMattered) {
    constexpr std::size_t kAttempts = 8;
    while (record.attempts.size() < kAttempts) attempt();
    int redos = 0;
    for (const auto& original : std::vector(record.attempts)) {
        for (const auto& item : used_by(original)) {
            const auto redo = plan_without(records, search, place(), original, item).attempt;
            auto others = used_by(original);
            std::erase(others, item);
            EXPECT_THAT(used_by(redo), ::testing::IsSubsetOf(others)) << original.number << " " << item;
            EXPECT_NE(outline_of(redo), outline_of(original)) << original.number << " " << item;
            if (others.empty()) {
                EXPECT_EQ(outline_of(redo), outline_of(*record.find(original.parent)));
            }
            ++redos;
        }
    }
    EXPECT_GE(redos, kAttempts);
}

TEST_F(SteeredSearch, APinAppliesOnceAnotherItemMeetsItsNeedAndIsNeverOverruled) {
    for (const auto& item : records.memory().items()) {
        if (item.is_distilled()) records.steer(item.id, Steering::Retired);  // some have the pin's step too
    }
    records.steer("cpu/unroll-2", Steering::Pinned);
    records.steer("cpu/vectorize", Steering::Pinned, {.task = "another"});
    attempt();
    int vectorised = 0;
    for (int turn = 0; turn < 6; ++turn) {
        const auto next = attempt();
        if (!contains(steps_of(next), "vectorise")) continue;
        EXPECT_THAT(steps_of(next), HasSubstr("unroll * 2")) << next.number;
        if (vectorised++ == 0) {
            EXPECT_THAT(used_by(next), ::testing::Contains("cpu/unroll-2"));
        }
        EXPECT_EQ(std::ranges::count(next.retrieval.pool, Admission::Pinned, &PoolEntry::admission) > 0,
                  std::ranges::count(used_by(next), "cpu/unroll-2") > 0);
    }
    EXPECT_GT(vectorised, 3);
}

TEST_F(SteeredSearch, ABanTakesItsStepsOutOfTheStartPointAndOutOfOtherItems) {
    const auto start = start_from("inline *; fuse *; vectorise *; bind *; unroll * 4");
    records.steer("cpu/threads", Steering::Banned, {problem().task.name, "cpu"});
    records.steer("cpu/unroll-4", Steering::Banned, {.task = "another"});
    records.steer("split-reductions", Steering::Pinned);  // it has `bind` too
    const auto first = attempt({}, start.commit);
    EXPECT_THAT(first.candidate.summary, HasSubstr("Without the banned steps"));
    EXPECT_THAT(steps_of(first), HasSubstr("unroll"));
    EXPECT_THAT(steps_of(first), Not(HasSubstr("bind")));
    for (int turn = 0; turn < 5; ++turn) EXPECT_THAT(steps_of(attempt()), Not(HasSubstr("bind")));
}

TEST_F(SteeredSearch, ABanSparesTheStepsOfTheRecipesThatItBuildsOn) {
    const auto start = start_from("inline *; fuse *; vectorise *; slice * 75%");
    records.steer("cpu/slices", Steering::Banned);
    EXPECT_THAT(steps_of(attempt({}, start.commit)),
                ::testing::AllOf(HasSubstr("fuse *"), Not(HasSubstr("75%"))));
}

TEST_F(SteeredSearch, ABannedTraceTakesOutOnlyWhatItBrought) {
    const auto start = start_from("inline *; fuse *; vectorise *");
    records.add(std::vector{MemoryItem{.id = "trace/other/2",
                                       .kind = ItemKind::Trace,
                                       .targets = {"cpu"},
                                       .title = "other #2",
                                       .recipe = Recipe{"inline *; fuse *; vectorise *; unroll * 8"}}});
    records.steer("trace/other/2", Steering::Pinned);
    const auto with = attempt({}, start.commit);
    ASSERT_THAT(steps_of(with), HasSubstr("unroll * 8"));
    records.steer("trace/other/2", Steering::Banned);
    for (const auto& item : records.memory().items()) {
        if (item.origin == with.commit) records.steer(item.id, Steering::Retired);
    }
    EXPECT_THAT(
        steps_of(attempt({}, with.commit)),
        ::testing::AllOf(HasSubstr("fuse *"), HasSubstr("vectorise *"), Not(HasSubstr("unroll * 8"))));
}

}  // namespace
}  // namespace evokernel::testing
