// Pins, bans and redos with the built-in generator. No kernel is built: each step makes one a little faster.
#include <gmock/gmock.h>

#include <regex>

#include "core/backend/language/language.h"
#include "core/generate/builtin.h"
#include "core/service/account.h"
#include "core/service/explanation.h"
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

/// The numbers in each match of `pattern`.
std::vector<std::vector<double>> claims_in(const std::string& text, const std::string& pattern) {
    std::vector<std::vector<double>> claims;
    const std::regex expression(pattern);
    for (std::sregex_iterator match(text.begin(), text.end(), expression); match != std::sregex_iterator();
         ++match) {
        auto& numbers = claims.emplace_back();
        for (std::size_t group = 1; group < match->size(); ++group)
            numbers.push_back(std::stod(match->str(group)));
    }
    return claims;
}

/// Reads each claim back out of the words, and counts in the record for itself.
void expect_true_of(const Attempt& attempt, const Attempt* parent, const PoolEntry& entry) {
    const auto text = headline_of(attempt, entry, parent) + " " + describe_entry(attempt, entry);
    SCOPED_TRACE(text);
    EXPECT_EQ(contains(text, "was not picked"), !entry.chosen);
    EXPECT_THAT(text, Not(HasSubstr("not used, so")));
    if (contains(text, ", matching ")) {
        EXPECT_GT(entry.similarity.value(), 0);
    }
    const auto& list = entry.is_start_point() ? attempt.retrieval.start_points : attempt.retrieval.pool;
    const auto count = [&](auto holds) {
        return static_cast<double>(std::ranges::count_if(list, [&](const PoolEntry& other) {
            const bool competed = other.admission == Admission::Chosen ||
                                  other.admission == Admission::Explored ||
                                  other.admission == Admission::PassedOver;
            return competed && other.kind == entry.kind && other.merit == entry.merit &&
                   holds(other.q_before + other.uncertainty.value_or(0),
                         entry.q_before + entry.uncertainty.value_or(0));
        }));
    };
    for (const auto& claim : claims_in(text, R"(ranked (\d+) of)"))
        EXPECT_EQ(std::pair(claim[0], 1.0), std::pair(1 + count(std::greater()), count(std::equal_to())));
    for (const auto& claim : claims_in(text, R"(tied with (\d+) others? for place (\d+))"))
        EXPECT_EQ(claim, (std::vector{count(std::equal_to()) - 1, 1 + count(std::greater())}));
    if (contains(text, "as the most promising of")) {
        for (const auto& other : list)
            EXPECT_LE(other.chosen ? 0 : other.promise.value_or(0), entry.promise.value());
    }
    for (const auto& claim : claims_in(text, R"(\(#(\d+)\) to [^,]+, ([\d.]+)x as fast)")) {
        EXPECT_EQ(claim[0], parent->number);
        EXPECT_NEAR(claim[1], parent->verdict.latency->microseconds / attempt.verdict.latency->microseconds,
                    0.006);
    }
    if (contains(text, "a new best")) {
        EXPECT_TRUE(attempt.verdict.is_new_best());
    }
    for (const auto& claim : claims_in(text, R"(value there went from (\S+) to ([-+][\d.]+\d))")) {
        EXPECT_NEAR(claim[0], entry.q_before, 6e-4);
        EXPECT_NEAR(claim[1], entry.q_after, 6e-4);
    }
}

TEST(Headline, OfAMeasuredKernelGivesOnlyTheRatioThatDecided) {
    const Gate passed{GateStatus::Passed};
    Attempt parent{
        .number = 1,
        .author = kHandEdit,
        .verdict = {.anti_hack = passed, .compile = passed, .correctness = passed, .latency = Latency{5.9}}};
    auto child = parent;
    child.verdict.latency = Latency{15.1};
    child.verdict.comparison = Comparison{Standing::Tie, 0.95};
    EXPECT_THAT(headline_of(child, &parent),
                ::testing::EndsWith("timed beside the best so far, ran at 0.95x its speed, a tie."));
}

TEST_F(SteeredSearch, EveryExplanationAgreesWithTheRecord) {
    const auto modelled = [](const Problem& task, const Source& source, const std::optional<Rival>& rival) {
        auto verdict = faster_by_its_steps(task, source, rival);
        verdict.latency->kind = LatencyKind::Modelled;
        return verdict;
    };
    std::string everything;
    for (std::uint64_t seed = 0;
         const auto strategy : {Strategy::EvoKernel, Strategy::Paper, Strategy::EvoKernel}) {
        const auto own = scratch_folder();
        Records seeded(own.path(), Workspace::Access::Write);
        const auto& made = seeded.add(problem());
        Search run(seeded, {generator, generator},
                   {.method = {.least_gain = 0, .strategy = strategy}, .seed = ++seed});
        for (int number = 0; number < 6; ++number) {
            Turn turn({problem().id, seeded.memory().now()}, modelled);
            if (!run.attempt(turn).get()) break;
        }
        for (const auto& attempt : made.attempts) {
            const auto* parent = made.find(attempt.parent);
            for (const auto& list : {attempt.retrieval.pool, attempt.retrieval.start_points}) {
                for (const auto& entry : list) expect_true_of(attempt, parent, entry);
            }
            const auto funnel = funnel_of(attempt);
            EXPECT_TRUE(std::ranges::is_sorted(funnel, std::greater(), &FunnelStage::items));
            EXPECT_EQ(funnel.back().items, used_by(attempt).size());
            EXPECT_EQ(contains(describe_pool(attempt), "widened"),
                      attempt.retrieval.lambda > Method().lambda);
            everything += headline_of(attempt, parent);
        }
    }
    for (const auto* claim : {"x as fast", "the most promising of", "for its value"})
        EXPECT_THAT(everything, HasSubstr(claim));
}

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
