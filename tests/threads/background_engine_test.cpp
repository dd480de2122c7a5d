#include "core/service/background_engine.h"

#include <gmock/gmock.h>

#include <atomic>

#include "core/llm/chat.h"
#include "core/llm/waiting.h"
#include "core/records/records.h"
#include "core/service/explanation.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using events::RunState;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// Streams a reply with no kernel in it, which is an attempt that needs neither a compiler nor PyTorch.
struct Talker : ChatModel {
    std::string name() const override { return "talker"; }
    std::int64_t prompt_tokens() const override { return 100000; }
    int concurrency() const override { return 3; }
    ChatReply complete(const ChatRequest&, const ChatObserver& observer,
                       const std::stop_token& stop) const override {
        ++calls;
        observer.text("I would ");
        while (hesitates) pause_for(Seconds(0.005), stop);
        observer.status("nearly there");
        observer.text("rather not.");
        return {"I would rather not.", {.input_tokens = 90, .output_tokens = 10}};
    }

    std::atomic<bool> hesitates = false;
    mutable std::atomic<int> calls = 0;
};

class Background : public ::testing::Test {
protected:
    void SetUp() override {
        Records records(folder.path(), Workspace::Access::Write);
        for (const std::string name : {"first", "second", "third"}) {
            const TaskSource source{name, "# " + name};
            records.add(
                Problem{.id = name + "0123456789ab", .target = "cpu", .task = source, .runnable = source});
        }
    }

    /// Gives the first problem a feasible kernel, and returns its commit.
    std::string solve(double microseconds) {
        Records records(folder.path(), Workspace::Access::Write);
        const Gate passed{GateStatus::Passed};
        const Latency latency{
            .microseconds = microseconds, .kind = LatencyKind::Modelled, .profile = {"memory"}};
        const Attempt attempt{
            .problem = first,
            .task = "first",
            .target = "cpu",
            .number = static_cast<int>(records.attempts().size()) + 1,
            .author = kHandEdit,
            .candidate = {Source::from_text(fmt::format("// takes {}", microseconds))},
            .verdict = {.anti_hack = passed, .compile = passed, .correctness = passed, .latency = latency}};
        return records.add(attempt, {}).commit;
    }

    void post(EngineCommand command) {
        if (!engine) {
            engine.emplace(options, [this](const Event& event) {
                const std::scoped_lock lock(mutex);
                heard.push_back(event);
                arrived.notify_one();
            });
        }
        engine->post(std::move(command));
    }

    /// Skips to the next event of a kind.
    template <class Kind>
    Kind next() {
        for (std::unique_lock lock(mutex);; heard.pop_front()) {
            if (!arrived.wait_for(lock, std::chrono::minutes(2), [&] { return !heard.empty(); }))
                throw std::runtime_error("the engine has gone quiet");
            if (const auto* failure = std::get_if<events::Failure>(&heard.front());
                failure && !std::is_same_v<Kind, events::Failure>)
                throw std::runtime_error(failure->message);
            if (!std::holds_alternative<Kind>(heard.front())) continue;
            auto event = std::get<Kind>(std::move(heard.front()));
            heard.pop_front();
            return event;
        }
    }
    void reach(RunState state) {
        while (next<events::StateChanged>().state != state) {
        }
    }
    Attempt recorded() {
        auto attempt = next<events::AttemptRecorded>().attempt;
        reach(RunState::Paused);
        return attempt;
    }
    Attempt step() {
        post(commands::Step{first});
        return recorded();
    }
    std::size_t stored() const { return Records(folder.path(), Workspace::Access::Read).attempts().size(); }

    const std::string first = "first0123456789ab";
    TemporaryFolder folder = scratch_folder();
    std::shared_ptr<Talker> model = std::make_shared<Talker>();
    EngineOptions options{
        .workspace = folder.path(), .budget = 1000, .allow_no_sandbox = true, .agent = model};
    std::mutex mutex;
    std::condition_variable arrived;
    std::deque<Event> heard;
    std::optional<BackgroundEngine> engine;
};

TEST_F(Background, AStepMakesOneCallAndStreamsItsReply) {
    model->hesitates = true;
    post(commands::Step{"second0123456789ab"});
    EXPECT_EQ(next<events::ReplyGrew>().piece, "I would ");
    model->hesitates = false;
    EXPECT_EQ(next<events::ReplyGrew>().piece, "rather not.");
    EXPECT_EQ(next<events::CallEnded>().usage.tokens(), 100);
    EXPECT_EQ(recorded().task, "second");
    EXPECT_EQ(model->calls, 1);
}

TEST_F(Background, APauseRecordsWhatWasPaidForAndBeginsNoMore) {
    model->hesitates = true;
    post(commands::Start{});
    for (int call = 0; call < 3; ++call) next<events::Prompted>();
    post(commands::Pause{});
    reach(RunState::Pausing);
    model->hesitates = false;
    reach(RunState::Paused);
    EXPECT_EQ(stored(), 3);
    EXPECT_EQ(model->calls, 3);
}

TEST_F(Background, AStopDropsTheCallAndKeepsTheSteering) {
    model->hesitates = true;
    post(commands::LeaveNote{first, "Mind the tail."});
    post(commands::Step{first});
    next<events::ReplyGrew>();
    post(commands::Stop{});
    reach(RunState::Idle);
    EXPECT_EQ(stored(), 0);

    model->hesitates = false;
    const auto noted = step();
    EXPECT_THAT(noted.dialogue->prompt, HasSubstr("Mind the tail."));
    EXPECT_EQ(describe_interventions(noted), "note: Mind the tail.");
    EXPECT_THAT(step().dialogue->prompt, Not(HasSubstr("Mind the tail.")));
}

TEST_F(Background, AHeldPromptIsSentAsEditedAndWhatWasCutEarnsNothing) {
    post(commands::PutItem{{.id = "mine", .targets = {"cpu"}, .title = "My own trick", .text = "Unroll."}});
    post(commands::HoldPrompts{true});
    post(commands::Step{first});
    const auto stale = next<events::Prompted>();
    post(commands::Steer{"mine", Steering::Pinned});
    post(commands::RewritePrompt{stale.call});
    const auto held = next<events::Prompted>();
    ASSERT_TRUE(held.is_held);
    ASSERT_THAT(held.text, HasSubstr("My own trick"));
    EXPECT_EQ(model->calls, 0);

    const auto edited = replace_all(held.text, "My own trick", "Nothing");
    post(commands::SendPrompt{held.call, edited});
    const auto attempt = recorded();
    EXPECT_EQ(attempt.dialogue->prompt, edited);
    EXPECT_EQ(std::ranges::count(attempt.updates, "mine", &ValueUpdate::item), 0);
    EXPECT_FALSE(attempt.updates.empty());
    EXPECT_EQ(describe_interventions(attempt),
              "added: My own trick; pinned: My own trick; prompt: edited before it was sent");
}

TEST_F(Background, AChosenStartPointAndNewSettingsHoldForTheNextAttempt) {
    const auto slow = solve(200);
    const auto fast = solve(100);
    Settings settings;
    settings.method.lambda = 7;
    settings.method.lambda_max = 7;
    settings.method.epsilon_start = settings.method.epsilon_end = 0;
    post(commands::Configure{settings});
    post(commands::ChooseStart{first, slow});
    const auto steered = step();
    EXPECT_EQ(steered.parent, slow);
    EXPECT_EQ(steered.retrieval.lambda, 7);
    EXPECT_THAT(describe_interventions(steered),
                AllOf(HasSubstr("lambda = 7 (was 3)"), HasSubstr("start point: #1")));
    EXPECT_EQ(Settings::read(folder.path() / "evokernel.toml").method.lambda, 7);

    const auto free = step();
    EXPECT_EQ(free.parent, fast);
    EXPECT_TRUE(free.interventions.empty());

    post(commands::ChooseStart{first, steered.commit});
    EXPECT_THAT(next<events::Failure>().message, HasSubstr("is no start point"));
}

TEST_F(Background, ARedoIsASiblingWithOneItemFewerAndMovesNoValue) {
    solve(100);
    const auto original = step();
    step();
    const auto& entry = *std::ranges::find(original.retrieval.pool, true, &PoolEntry::credited);
    EXPECT_THAT(describe_entry(original, entry),
                AllOf(HasSubstr("of the prompt."), HasSubstr("refining value there went from")));
    post(commands::RedoWithout{original.commit, entry.item});
    const auto redo = recorded();
    EXPECT_EQ(redo.parent, original.parent);
    EXPECT_EQ(redo.redoes, original.number);
    EXPECT_TRUE(redo.updates.empty());
    EXPECT_THAT(redo.dialogue->prompt, AllOf(Not(HasSubstr(entry.title)), Not(HasSubstr("#3"))));
    for (const auto& other : original.retrieval.pool) {
        if (other.chosen && other.item != entry.item) {
            EXPECT_THAT(redo.dialogue->prompt, HasSubstr(other.title));
        }
    }
}

TEST_F(Background, AWrongGeneratorKeepsTheRunFromStarting) {
    {
        const std::scoped_lock lock(mutex);  // holds the engine at its first event
        post(commands::ChooseGenerators{{.workspace = folder.path(), .generator = "no such model"}});
        post(commands::Start{});
    }
    EXPECT_THAT(next<events::Failure>().message, HasSubstr("no such model"));
    EXPECT_EQ(next<events::Configured>().drafter, "talker");
    step();
    EXPECT_EQ(model->calls, 1);
}

TEST_F(Background, SteeringFromAnotherThreadOverlapsCallsAndReviews) {
    options.summariser = "command:echo Title: A lesson";
    post(commands::Start{});
    for (int round = 0; round < 12; ++round) {
        next<events::AttemptRecorded>();
        post(commands::LeaveNote{first, std::to_string(round)});
        post(commands::ChooseGenerators{options});
        if (round % 4 != 3) continue;
        post(commands::Stop{});
        reach(RunState::Idle);
        post(commands::Start{});
    }
    engine.reset();
    EXPECT_GE(stored(), 12);
}

}  // namespace
}  // namespace evokernel::testing
