#include <gmock/gmock.h>

#include "core/experiment/starting_memory.h"
#include "core/pool/verdict_cache.h"
#include "core/verify/timing.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Experiments : public ::testing::Test {
protected:
    Experiment read(const std::string& text) const {
        write_file(folder.path() / "trial.toml", text);
        return Experiment::read(folder.path() / "trial.toml");
    }
    std::string complaint_about(const std::string& text) const {
        return message_of<InputError>([&] { read(text); });
    }

    TemporaryFolder folder = scratch_folder();
    std::string arm = "[[arm]]\nname = \"a\"\ntasks = \"softmax\"\n";
};

TEST_F(Experiments, ArmsBuildOnWhatTheFileSetsForAll) {
    const auto experiment = read(R"(seeds = [1, 2]
subject = "mixed"
[[arm]]
name = "mixed"
tasks = ["easy", "matmul", "softmax"]
scored = "matmul"
method.strategy = "similarity"
[method]
budget = 4
[suites]
easy = ["softmax", "swiglu"]
)");
    const auto& mixed = experiment.arm("mixed");
    EXPECT_EQ(mixed.tasks.size(), 3);
    EXPECT_EQ(mixed.scored.at(0).stem(), "matmul");
    EXPECT_THAT(mixed.seeds, ElementsAre(1, 2));
    EXPECT_EQ(mixed.settings.method.budget, 4);
    EXPECT_EQ(mixed.settings.method.strategy, Strategy::Similarity);
}

TEST_F(Experiments, AFaultIsNamedWithItsLine) {
    EXPECT_THAT(complaint_about(arm + "aftr = \"b\""),
                HasSubstr("trial.toml:4: `aftr`: there is no such setting. The nearest is `after`"));
    EXPECT_THAT(complaint_about(arm + "method.alpha = 7"), HasSubstr(":4: `alpha`: it must be a number"));
    EXPECT_THAT(complaint_about(arm + "after = \"a\""), HasSubstr("no arm `a` so far"));
    EXPECT_THAT(complaint_about(arm + "generator = \"command:true\""), HasSubstr("cannot name a program"));
    EXPECT_THAT(complaint_about(arm + "scored = \"matmul\""), HasSubstr("not among its tasks"));
    EXPECT_THAT(complaint_about(arm + arm), HasSubstr("line 4 has the name of an earlier one"));
    EXPECT_THAT(complaint_about("stop_when_near = true\n" + arm), HasSubstr("the `yardstick`"));
    EXPECT_THAT(complaint_about(""), HasSubstr("no [[arm]]"));
}

TEST_F(Experiments, AStartingMemoryLacksTheScoredTasksAndMayBeShuffled) {
    Pack pack{{{.id = "trace/1", .kind = ItemKind::Trace, .targets = {"cpu"}, .task = "softmax"}}};
    for (int i = 0; i < 8; ++i) {
        pack.items.push_back({.id = fmt::format("note/{}", i), .targets = {"cpu"}});
        pack.updates.push_back({"c", {pack.items.back().id, Stage::Refining, "cpu", 1.0 * i, 1}});
    }
    const auto values_under = [&](StartingValues values) {
        Records records(folder.path() / name_of(values), Workspace::Access::Write);
        prepare_memory(records, {.scored = {"tasks/softmax.py"}, .values = values}, pack, 1);
        for (const auto& item : records.memory().items())
            EXPECT_TRUE(item.task != "softmax" || item.steering == Steering::Retired);
        std::vector<double> found(8);
        for (std::size_t i = 0; i < found.size(); ++i)
            found[i] = records.memory().values().of(fmt::format("note/{}", i), Stage::Refining, "cpu").q;
        return found;
    };
    const auto learned = values_under(StartingValues::Learned);
    EXPECT_THAT(learned, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
    EXPECT_THAT(values_under(StartingValues::Shuffled),
                ::testing::AllOf(::testing::UnorderedElementsAreArray(learned), ::testing::Ne(learned)));
    EXPECT_THAT(values_under(StartingValues::None), ::testing::Each(0));
}

TEST_F(Experiments, ShareOnlyModelledVerdictsAndConfirmEveryNewBest) {
    VerdictCache cache(folder.path() / "verdicts.db", false);
    int verified = 0;
    const auto against = [&](double rival_us, const std::string& target = "ascend-emu") {
        const Rival rival{{}, {.microseconds = rival_us, .kind = LatencyKind::Modelled}};
        return cache
            .verdict({.id = "p", .target = target}, NativeFile{"source"}, {}, rival,
                     [&](const auto&) {
                         ++verified;
                         const Gate passed{GateStatus::Passed};
                         const Latency latency{.microseconds = 10, .kind = LatencyKind::Modelled};
                         return Verdict{{},     passed,  passed,
                                        passed, latency, compare_latencies(latency, rival.latency)};
                     })
            .comparison->speedup;
    };
    EXPECT_EQ(against(5), 0.5);
    EXPECT_EQ(against(2), 0.2);
    EXPECT_EQ(verified, 1);
    EXPECT_EQ(against(20), 2);
    EXPECT_EQ(against(40), 4);
    EXPECT_EQ(verified, 2);
    against(5, "cpu");
    against(5, "cpu");
    EXPECT_EQ(verified, 4);
}

TEST_F(Experiments, SharedTimingsAreOnOneScaleHoweverTheMachineDrifts) {
    VerdictCache cache(folder.path() / "verdicts.db", true);
    const std::map<std::string, double> truth{{"first", 100}, {"like it", 104}, {"fast", 40}, {"faster", 38}};
    std::vector<std::string> yardsticks;
    const auto timed = [&](const std::string& source, double drift, const std::optional<Rival>& rival) {
        return cache.verdict(
            {.id = "p", .target = "cpu"}, NativeFile{source}, {Check::Paper}, rival,
            [&](const std::optional<Rival>& beside) {
                const Gate passed{GateStatus::Passed};
                Verdict verdict{
                    {}, passed, passed, passed, Latency{.microseconds = drift * truth.at(source)}};
                if (beside && beside->is_yardstick) {
                    yardsticks.push_back(beside->source.text());
                    verdict.comparison = {Standing::Tie, truth.at(yardsticks.back()) / truth.at(source)};
                }
                return verdict;
            });
    };
    timed("first", 1, std::nullopt);
    const auto of_another_run = timed("like it", 2, std::nullopt);
    EXPECT_DOUBLE_EQ(of_another_run.latency->microseconds, 104);
    EXPECT_FALSE(of_another_run.comparison);
    const Rival rival{NativeFile{"like it"}, *of_another_run.latency};
    EXPECT_DOUBLE_EQ(timed("fast", 3, rival).comparison->speedup, 2.6);
    EXPECT_DOUBLE_EQ(timed("faster", 0.5, rival).latency->microseconds, 38);
    EXPECT_THAT(yardsticks, ElementsAre("first", "first", "fast"));
}

}  // namespace
}  // namespace evokernel::testing
