#include <gmock/gmock.h>

#include "core/base/hash.h"
#include "core/generate/model.h"
#include "core/service/batch_runner.h"
#include "tests/durability/stand_in_run.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;

std::string kernel_drawn_from(std::string_view text) {
    const auto drawn = stable_hash(text);
    return fmt::format("{} // {}", drawn % 3 == 0 ? "wrong" : std::to_string(10 + drawn % 90), drawn);
}

/// Writes a kernel that depends on all that it is given. For the task `sort` it can only refine from the
/// third attempt of a task, so that it has nothing left before memory has any.
struct Borrower : Generator {
    std::string name() const override { return "borrower"; }
    std::vector<Quota> quotas(Stage, std::size_t) const override {
        return {{{ItemKind::Practice}, 2}, {{ItemKind::Trace}, 2}};
    }
    std::optional<std::string> objection(const Context& context, const MemoryItem& item) override {
        if (context.problem.task.name != "sort" || contains(item.title, "#3")) return std::nullopt;
        return "it does not suit";
    }
    tl::expected<Proposal, std::string> generate(const Context& context) override {
        if (context.history.empty()) return Proposal{{NativeFile{"100"}}};
        if (context.items.empty()) return tl::unexpected<std::string>("no item");
        Proposal proposal;
        auto given = fmt::format("{} {}", context.seed, context.start->number);
        for (const auto* item : context.items) given += proposal.used[item->id] = item->id;
        proposal.candidate = {NativeFile{kernel_drawn_from(given)}, "a change"};
        return proposal;
    }
};

/// Its reply depends on the whole prompt, and it has less room than it says.
struct CrampedModel : ChatModel {
    static constexpr std::size_t kMostBytes = 12000;

    std::string name() const override { return "cramped"; }
    std::int64_t prompt_tokens() const override { return 20000; }
    int concurrency() const override { return 2; }
    ChatReply complete(const ChatRequest& request, const ChatObserver&,
                       const std::stop_token&) const override {
        if (request.text().size() > kMostBytes) throw CallFailure(CallFailure::Kind::TooLong, "too long");
        return {fmt::format("Summary: a change\n```cpp\n{}\nvoid run() {{}}\n```",
                            kernel_drawn_from(request.text()))};
    }
};

class Resuming : public ::testing::Test {
protected:
    /// Runs the batch as a new process would, and drops all that is in hand after so many attempts.
    void run(const std::string& workspace, std::size_t attempts = SIZE_MAX) {
        Records records(root.path() / workspace, Workspace::Access::Write);
        records.add({{.id = "long", .targets = {"cpu"}, .text = std::string(9000, 'x'), .tags = {"cumsum"}}});
        Search search(records, {generator, generator}, options);
        PendingSteering steering;
        Spending spending(std::nullopt, std::nullopt);
        const auto tell = [&](const Event& event) {
            if (const auto* failed = std::get_if<events::CallFailed>(&event)) heard += failed->message + "\n";
            if (const auto* stopped = std::get_if<events::ProblemStopped>(&event))
                heard += stopped->reason + "\n";
        };
        BatchRunner runner(search, {records, steering, spending, tell, stand_in_verdict},
                           {.recorded = [&](const Attempt&) { --attempts; }}, {});
        for (const std::string op : {"gather", "sort", "cumsum"}) {
            const TaskSource task{op, "# " + op};
            const Problem problem{.id = op + "0123456789ab",
                                  .target = "cpu",
                                  .task = task,
                                  .runnable = task,
                                  .graph = Graph{.nodes = {{op}}}};
            runner.batch().enlist(records.add(problem).problem.id);
        }
        while (attempts > 0 && runner.step()) {
        }
    }

    Records read(const std::string& workspace) const {
        return {root.path() / workspace, Workspace::Access::Read};
    }

    /// With what each attempt saw of memory, which shows a difference before a choice does.
    std::string outcome(const std::string& workspace) const {
        const auto records = read(workspace);
        auto text = digest_of(records);
        for (const auto* attempt : records.attempts()) {
            for (const auto& entry : attempt->retrieval.pool)
                text += fmt::format("{} {} {}\n", entry.item, entry.similarity.value_or(0), entry.q_before);
        }
        return text;
    }

    void expect_the_same_however_interrupted() {
        run("unbroken");
        const auto attempts = read("unbroken").attempts().size();
        for (const std::size_t every : {1, 4}) {
            const auto workspace = std::to_string(every);
            for (std::size_t made = 0; made <= attempts; made += every) run(workspace, every);
            EXPECT_TRUE(outcome(workspace) == outcome("unbroken")) << "interrupted every " << every;
        }
    }

    TemporaryFolder root = scratch_folder();
    std::shared_ptr<Generator> generator = std::make_shared<Borrower>();
    SearchOptions options{.method = {.budget = 4}, .seed = 7};
    std::string heard;
};

TEST_F(Resuming, ABatchThatIsInterruptedAtEveryAttemptEndsAsAnUnbrokenOne) {
    expect_the_same_however_interrupted();
    EXPECT_THAT(heard, HasSubstr("nothing left"));
    EXPECT_EQ(read("unbroken").attempts().size(), 2 * 4 + 1);
}

TEST_F(Resuming, SoDoesOneWhoseCallsOverlapAndWhoseExperiencesMerge) {
    generator = std::make_shared<ModelGenerator>(std::make_shared<CrampedModel>(), AnswerForm::Any);
    expect_the_same_however_interrupted();
    EXPECT_THAT(heard, HasSubstr("too long"));
    EXPECT_EQ(read("unbroken").attempts().size(), 3 * 4);
    EXPECT_FALSE(read("unbroken").memory().merges().empty());
}

TEST_F(Resuming, AProblemWithNothingLeftHasAnotherTurnOnceAPersonChangesMemory) {
    run("steered");
    Records(root.path() / "steered", Workspace::Access::Write).steer("fuse", Steering::Pinned);
    run("steered");
    EXPECT_EQ(read("steered").attempts().size(), 3 * 4);
}

TEST_F(Resuming, ADamagedRecordOfTheRoundOnlyBeginsANewOne) {
    for (const auto* damage : {"", "[1", "[]", R"({"batch": 3})"}) {
        write_file(root.path() / "damaged/round.json", damage);
        run("damaged", 1);
    }
    EXPECT_EQ(read("damaged").problems().front().attempts.size(), 4);
}

}  // namespace
}  // namespace evokernel::testing
