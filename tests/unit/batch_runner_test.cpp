#include "core/service/batch_runner.h"

#include <gmock/gmock.h>

#include <latch>
#include <thread>

#include "core/generate/model.h"
#include "core/verify/timing.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

struct ScriptedModel : ChatModel {
    std::string name() const override { return "scripted"; }
    std::int64_t prompt_tokens() const override { return room; }
    int concurrency() const override { return 2; }
    ChatReply complete(const ChatRequest& request, const ChatObserver&,
                       const std::stop_token& stop) const override {
        ++calls;
        return answer(request, stop);
    }

    std::function<ChatReply(const ChatRequest&, const std::stop_token&)> answer;
    std::int64_t room = 100000;
    mutable std::atomic<int> calls = 0;
};

/// A kernel that `judge_in_rounds` gives this latency, or fails to compile if it is 0.
ChatReply kernel(int latency) {
    return {fmt::format("Summary: takes {0}\n```cpp\n//{0}\nvoid run() {{}}\n```", latency),
            {.input_tokens = 90, .output_tokens = 10, .cost = 1}};
}

Verdict judge_in_rounds(const Problem&, const Source& candidate, const std::optional<Rival>& rival) {
    const auto& source = candidate.text();
    const double latency = std::stod(source.substr(2));
    if (latency == 0)
        return {.anti_hack = {GateStatus::Passed},
                .compile = {GateStatus::Failed, "kernel.cpp:1:1: error: 'Subs' is unknown"}};
    const Gate passed{GateStatus::Passed};
    Verdict verdict{.anti_hack = passed,
                    .compile = passed,
                    .correctness = passed,
                    .latency = Latency{.microseconds = latency, .profile = {"memory"}}};
    if (rival) verdict.comparison = compare_latencies(*verdict.latency, rival->latency);
    return verdict;
}

class ModelRounds : public ::testing::Test {
protected:
    void reply_in_turn(std::vector<ChatReply> replies) {
        options.method.budget = static_cast<int>(replies.size());
        model->answer = [this, replies = std::move(replies)](auto&&...) {
            return replies.at(model->calls - 1);
        };
    }

    void run(const std::vector<std::string>& tasks = {"first"}) {
        roles.drafter = roles.refiner = std::make_shared<ModelGenerator>(model, AnswerForm::Any);
        Search search(records, roles, options);
        const auto tell = [&](const Event& event) {
            if (const auto* halted = std::get_if<events::Halted>(&event))
                endings.push_back("halted: " + halted->cause);
            if (const auto* stopped = std::get_if<events::ProblemStopped>(&event))
                endings.push_back(stopped->reason);
        };
        const auto try_out = [](const auto&... order) { return Tried{judge_in_rounds(order...), "hello"}; };
        BatchRunner runner(
            search, {records, steering, spending, tell, judge_in_rounds, send_ahead, wakeup, {try_out}}, {},
            stop.get_token());
        for (const auto& task : tasks) {
            const TaskSource source{task, "# {{api}} in " + task};
            runner.batch().enlist(
                records
                    .add(Problem{
                        .id = task + "0123456789ab", .target = "cpu", .task = source, .runnable = source})
                    .problem.id);
        }
        while (runner.step()) ++steps;
    }

    const Attempt& attempt(std::size_t index) const { return *records.attempts().at(index); }
    const MemoryItem& experience(int number) const {
        return *records.memory().find(fmt::format("experience/first0123456/{}", number));
    }

    TemporaryFolder folder = scratch_folder();
    Records records{folder.path(), Workspace::Access::Write};
    std::shared_ptr<ScriptedModel> model = std::make_shared<ScriptedModel>();
    Roles roles;
    PendingSteering steering;
    Wakeup wakeup;
    decltype(ConcurrentTurn::Services::send_ahead) send_ahead = [](const auto&...) { return nullptr; };
    int steps = 0;
    SearchOptions options{.method = {.budget = 1, .epsilon_start = 0, .epsilon_end = 0}};
    Spending spending{std::nullopt, std::nullopt};
    std::stop_source stop;
    std::vector<std::string> endings;
};

TEST_F(ModelRounds, PromptsCarryTheFeedbackTheStartPointAndItsChildren) {
    reply_in_turn({kernel(0), kernel(100), kernel(300), kernel(50)});
    options.method.strategy = Strategy::Similarity;
    run();
    EXPECT_THAT(attempt(0).dialogue->prompt, HasSubstr("# {{api}} in first"))
        << "a task's text is never a template";
    EXPECT_THAT(attempt(0).dialogue->prompt, HasSubstr("<reference kind=\"practice\""));
    EXPECT_THAT(attempt(1).dialogue->prompt, HasSubstr("'Subs' is unknown"));
    EXPECT_THAT(attempt(3).dialogue->prompt, HasSubstr("//100\nvoid run"));
    EXPECT_THAT(attempt(3).dialogue->prompt, HasSubstr("Bottleneck: memory"));
    EXPECT_THAT(attempt(3).dialogue->prompt, HasSubstr("\n\n# Your answer"));
    EXPECT_THAT(attempt(3).dialogue->prompt,
                HasSubstr("#3: takes 300. Result: 300 us measured (3.00x slower)"));
    EXPECT_EQ(attempt(3).usage.tokens(), 100);
    EXPECT_EQ(spending.total().cost, 4);
}

TEST_F(ModelRounds, OutcomesBecomeExperiences) {
    reply_in_turn({kernel(0), kernel(100), kernel(50)});
    run();
    EXPECT_EQ(experience(1).title, "Failed: 'Subs' is unknown");
    EXPECT_EQ(experience(2).title, "Mended: 'Subs' is unknown");
    EXPECT_THAT(experience(2).code, HasSubstr("-//0\n+//100\n"));
    EXPECT_THAT(experience(3).text, HasSubstr("2.00x as fast"));
    EXPECT_THAT(experience(3).tags, ElementsAre("memory"));
    EXPECT_EQ(experience(3).author, "model-written (scripted)");
}

ChatReply trying(int latency) {
    auto reply = kernel(latency);
    reply.calls = {{"id", "try_kernel", std::exchange(reply.text, "")}};
    return reply;
}

TEST_F(ModelRounds, OnlyTheFinalAnswerOfADialogueIsAnAttempt) {
    reply_in_turn({trying(0), trying(70), {"Lesson: Seventy is enough.\nAnswer: try 2"}});
    options.method.budget = 1;
    run();
    ASSERT_EQ(records.attempts().size(), 1);
    EXPECT_EQ(attempt(0).verdict.latency->microseconds, 70);
    EXPECT_EQ(attempt(0).candidate.summary, "takes 70");
    EXPECT_EQ(attempt(0).usage.tokens(), 200);
    const auto dialogue = records.workspace().attempt(attempt(0).commit).dialogue.value();
    EXPECT_THAT(dialogue.rounds.at(0).results, HasSubstr("'Subs' is unknown"));
    EXPECT_THAT(dialogue.rounds.at(1).results, HasSubstr("hello"));
    EXPECT_THAT(experience(1).text, HasSubstr("Seventy is enough."));
    EXPECT_TRUE(fs::is_empty(folder.path() / "tries"));
}

TEST_F(ModelRounds, StoppingInMidDialogueLeavesThePassingTriesAsFiles) {
    model->answer = [&](auto&&...) {
        if (model->calls < 3) return trying(70 * (model->calls - 1));
        stop.request_stop();
        throw Cancelled();
    };
    EXPECT_THROW(run(), Cancelled);
    const std::vector<fs::path> files{fs::directory_iterator(folder.path() / "tries"),
                                      fs::directory_iterator()};
    ASSERT_EQ(files.size(), 1);
    EXPECT_THAT(read_file(files.front()), HasSubstr("//70"));
}

TEST_F(ModelRounds, ACallPastTheAllowanceIsTakenAsTheAnswer) {
    for (const int allowance : {0, 2}) {
        model->calls = 0;
        model->answer = [&](auto&&...) { return trying(100 - model->calls); };
        options.method.tool_calls = allowance;
        run({fmt::format("task{}", allowance)});
        const auto& last = *records.attempts().back();
        EXPECT_EQ(last.verdict.latency->microseconds, 99 - allowance);
        EXPECT_EQ(contains(last.dialogue->prompt, "TOOL"), allowance > 0);
    }
}

TEST_F(ModelRounds, ADialogueThatACapOrAFaultEndsHandsInItsBestTry) {
    model->answer = [&](auto&&...) {
        if (model->calls == 3) throw CallFailure(CallFailure::Kind::Passing, "overloaded");
        return trying(50 * model->calls);
    };
    run();
    EXPECT_EQ(attempt(0).verdict.latency->microseconds, 50);
    EXPECT_THAT(attempt(0).verdict.warnings, ElementsAre(HasSubstr("try 1 was handed in")));
    spending = {1.5, std::nullopt};
    run({"second"});
    EXPECT_EQ(model->calls, 5);
    EXPECT_EQ(attempt(1).verdict.latency->microseconds, 200);
}

TEST_F(ModelRounds, APassingTryOutlivesAnAnswerThatCannotBeUsed) {
    reply_in_turn({trying(70), {"Lesson: Count.\nAnswer: try 2"}});
    options.method.budget = 1;
    run();
    EXPECT_EQ(attempt(0).verdict.latency->microseconds, 70);
    EXPECT_THAT(attempt(0).verdict.warnings, ElementsAre(HasSubstr("there is no kernel `try 2`")));
    EXPECT_EQ(attempt(0).dialogue->lesson, "Count.");
}

TEST_F(ModelRounds, AChangeBesideAnAnswerIsMadeInIt) {
    reply_in_turn({trying(70), {"Answer: try 1\n<<<<<<< SEARCH\n//70\n=======\n//60\n>>>>>>> REPLACE"}});
    options.method.budget = 1;
    run();
    EXPECT_EQ(attempt(0).verdict.latency->microseconds, 60);
}

TEST_F(ModelRounds, ARefusalInMidDialogueKeepsTheTryAndStillStopsTheTask) {
    model->answer = [&](auto&&...) {
        if (model->calls == 2) throw CallFailure(CallFailure::Kind::Declined, "not this");
        return trying(70);
    };
    options.method.budget = 5;
    run();
    EXPECT_EQ(records.attempts().size(), 1);
    EXPECT_THAT(endings, ElementsAre("not this"));
}

TEST_F(ModelRounds, AnEditOfAnyKernelThatFitsIsTakenAndAWinIsTheNextStartPoint) {
    const auto edit = [](int from, int to) {
        return ChatReply{fmt::format("<<<<<<< SEARCH\n//{}\n=======\n//{}\n>>>>>>> REPLACE", from, to)};
    };
    reply_in_turn({kernel(150), kernel(100), kernel(300), edit(300, 90), kernel(95)});
    run();
    EXPECT_EQ(attempt(2).parent, attempt(1).commit);
    EXPECT_EQ(attempt(3).parent, attempt(2).commit);
    EXPECT_EQ(attempt(3).verdict.latency->microseconds, 90);
    EXPECT_EQ(attempt(4).parent, attempt(3).commit);
    EXPECT_EQ(experience(3).title, "Slower: takes 300");
    EXPECT_THAT(experience(3).code, HasSubstr("+//300"));
}

TEST_F(ModelRounds, ARefusalStopsItsTaskAlone) {
    model->answer = [](const ChatRequest& request, auto&&) {
        if (request.label.starts_with("first")) throw CallFailure(CallFailure::Kind::Declined, "not this");
        return kernel(100);
    };
    run({"first", "second"});
    EXPECT_THAT(endings, ElementsAre("not this", "the budget is spent"));
    EXPECT_EQ(model->calls, 2);
}

TEST_F(ModelRounds, CallsOverlapAndAreRecordedInTheBatchsOrder) {
    std::latch second_has_answered(1);
    model->answer = [&](const ChatRequest& request, auto&&) {
        if (request.label.starts_with("first"))
            second_has_answered.wait();
        else
            second_has_answered.count_down();
        return kernel(100);
    };
    run({"first", "second"});
    EXPECT_EQ(attempt(0).task, "first");
    EXPECT_EQ(attempt(1).task, "second");
}

TEST_F(ModelRounds, WhileHostsVerifyTheLoopSleepsUntilItIsWoken) {
    model->answer = [](auto&&...) { return kernel(100); };
    std::latch both_are_sent(2);
    std::atomic<bool> are_back = false;
    send_ahead = [&](const auto&...) {
        both_are_sent.count_down();
        return [&] { return are_back.load(); };
    };
    const std::jthread hosts([&] {
        both_are_sent.wait();
        std::this_thread::sleep_for(std::chrono::milliseconds(300));
        are_back = true;
        wakeup.notify();
    });
    run({"first", "second"});
    EXPECT_EQ(records.attempts().size(), 2);
    EXPECT_LE(steps, 7) << "two attempts, two stops, and a wait for each reply and for the hosts";
}

TEST_F(ModelRounds, AFailedOrCutOffCallCostsNoAttemptAndNoValue) {
    model->answer = [&](auto&&...) {
        if (model->calls == 1) throw CallFailure(CallFailure::Kind::Passing, "overloaded");
        auto reply = kernel(100);
        reply.truncated = model->calls == 2;
        return reply;
    };
    run();
    ASSERT_EQ(records.attempts().size(), 1);
    for (const auto& entry : attempt(0).retrieval.pool) EXPECT_EQ(entry.visits, 0);
    EXPECT_EQ(spending.total().cost, 2) << "the reply that was cut off was paid for";
    EXPECT_THAT(endings, ElementsAre("the budget is spent"));
}

TEST_F(ModelRounds, RepeatedFailuresHaltTheRunButKeepWhatWasPaidFor) {
    model->answer = [](const ChatRequest& request, auto&&) {
        if (request.label.starts_with("first")) throw CallFailure(CallFailure::Kind::Passing, "overloaded");
        return kernel(100);
    };
    run({"first", "second"});
    EXPECT_THAT(endings, ElementsAre("halted: 3 calls in a row failed: overloaded"));
    EXPECT_EQ(records.attempts().size(), model->calls - 3);
}

TEST_F(ModelRounds, ALastingFailureHaltsAtOnce) {
    model->answer = [](auto&&...) -> ChatReply {
        throw CallFailure(CallFailure::Kind::Lasting, "the quota is spent");
    };
    run();
    EXPECT_THAT(endings, ElementsAre("halted: the quota is spent"));
    EXPECT_EQ(model->calls, 1);
}

TEST_F(ModelRounds, ACapStopsTheRunWithinOneCall) {
    spending = {2.5, std::nullopt};
    options.method.budget = 10;
    model->answer = [&](auto&&...) { return kernel(100 + model->calls); };
    run({"first", "second"});
    EXPECT_EQ(records.attempts().size(), 3);
    EXPECT_THAT(endings, ::testing::Each("the cap of 2.5 on cost is reached"));
}

TEST_F(ModelRounds, APromptThatIsTooLongIsShortenedAndWhatIsCutEarnsNothing) {
    records.add({{.id = "long", .targets = {"cpu"}, .title = "Long", .text = std::string(40000, 'x')}});
    records.steer("long", Steering::Pinned);
    model->answer = [](const ChatRequest& request, auto&&) {
        if (request.user.size() > 40000) throw CallFailure(CallFailure::Kind::TooLong, "too long");
        return kernel(100);
    };
    run();
    const auto& entry = *std::ranges::find(attempt(0).retrieval.pool, "long", &PoolEntry::item);
    EXPECT_EQ(entry.use, Use::CutForLength);
    EXPECT_EQ(records.memory().values().of("long", Stage::Drafting, "cpu").visits, 0);
}

TEST_F(ModelRounds, AModelTooSmallForTheTaskIsSaidToBe) {
    model->room = 100;
    run();
    EXPECT_THAT(endings, ElementsAre(HasSubstr("the model has room for 100")));
}

TEST_F(ModelRounds, StoppingEndsACallUnderWay) {
    model->answer = [&](auto&&, const std::stop_token& token) -> ChatReply {
        stop.request_stop();
        while (!token.stop_requested()) std::this_thread::yield();
        throw Cancelled();
    };
    EXPECT_THROW(run(), Cancelled);
}

TEST_F(ModelRounds, TheAuditCanFailAKernelAndIsNeverPassedByDefault) {
    reply_in_turn({kernel(100), kernel(90), kernel(80)});
    const auto auditor = std::make_shared<ScriptedModel>();
    auditor->answer = [&](const ChatRequest& request, auto&&) -> ChatReply {
        EXPECT_THAT(request.user, Not(HasSubstr("//"))) << "comments are removed";
        return {std::array{"Reason: run returns a table.\n**Verdict:** Cheating", "Hard to say.",
                           "Verdict: honest."}
                    .at(auditor->calls - 1)};
    };
    roles.auditor = auditor;
    run();
    EXPECT_THAT(attempt(0).verdict.anti_hack.message, HasSubstr("run returns a table"));
    EXPECT_EQ(attempt(0).reward->raw, -1);
    EXPECT_TRUE(attempt(1).verdict.feasible());
    EXPECT_EQ(attempt(1).verdict.audit.status, AuditStatus::NotRun);
    EXPECT_EQ(attempt(2).verdict.audit.status, AuditStatus::Passed);
}

TEST_F(ModelRounds, ASummariserWordsTheExperience) {
    reply_in_turn({kernel(0)});
    const auto summariser = std::make_shared<ScriptedModel>();
    summariser->answer = [](auto&&...) -> ChatReply {
        return {"Title: There is no Subs\nLesson: Add the negation.", {.output_tokens = 7}};
    };
    roles.summariser = summariser;
    run();
    EXPECT_EQ(experience(1).title, "There is no Subs");
    EXPECT_EQ(experience(1).text, "Add the negation.");
    EXPECT_EQ(spending.total().tokens(), 107);
}

TEST_F(ModelRounds, PassAtKGetsNeitherMemoryNorFeedback) {
    reply_in_turn({kernel(0), kernel(100), kernel(50)});
    options.method.strategy = Strategy::PassAtK;
    run();
    EXPECT_EQ(attempt(2).dialogue->prompt, attempt(0).dialogue->prompt);
    EXPECT_THAT(attempt(2).dialogue->prompt, Not(HasSubstr("<reference kind")));
    EXPECT_TRUE(attempt(2).updates.empty());
}

}  // namespace
}  // namespace evokernel::testing
