#include "core/records/records.h"

#include <gmock/gmock.h>

#include "core/base/paths.h"
#include "core/base/process.h"
#include "core/domain/source.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

MemoryItem lesson(std::string_view name, std::string task, int line) {
    return {
        .kind = ItemKind::Experience,
        .title = fmt::format("{}: `{}` was refused", task, name),
        .text = fmt::format("On line {} the compiler refused `{}`, since the operands had different types. "
                            "Casting both to float before the call mended it.",
                            line, name),
        .tags = {task},
        .task = std::move(task)};
}

class Recording : public ::testing::Test {
protected:
    Recording() { records->add(problem); }

    const Attempt& add(std::vector<MemoryItem> learned, Attempt attempt = {}) {
        attempt.problem = problem.id;
        attempt.target = "cpu";
        attempt.number = static_cast<int>(records->attempts().size()) + 1;
        return records->add(std::move(attempt), std::move(learned));
    }
    void reopen() { records.emplace(folder.path(), Workspace::Access::Write); }
    std::size_t count() const { return records->memory().items().size(); }

    std::string git(std::vector<std::string> words) const {
        words.insert(words.begin(), paths::find_on_path("git").value());
        Process process({.arguments = words, .directory = folder.path() / "history.git"}, {});
        EXPECT_EQ(process.wait(Seconds(60)), 0) << process.output();
        return process.output();
    }

    TemporaryFolder folder = scratch_folder();
    std::optional<Records> records{std::in_place, folder.path(), Workspace::Access::Write};
    Problem problem{.id = "0123456789abcdef", .target = "cpu", .task = {"task"}};
};

TEST_F(Recording, MergesAnExperienceIntoTheOlderOneWhichKeepsItsValue) {
    const auto commit = add({{.id = "trace", .kind = ItemKind::Trace}, lesson("Mul", "softmax", 12)}).commit;
    const auto id = records->memory().items().back().id;
    const auto before = count();
    add({lesson("Mul", "layer_norm", 40)}, {.updates = {{id, Stage::Drafting, "cpu", 1, 0.5}}});
    for (int opening = 0; opening < 2; ++opening, reopen()) {
        EXPECT_EQ(count(), before);
        EXPECT_EQ(records->memory().find("trace")->origin, commit);
        EXPECT_EQ(records->memory().find(id)->origin, commit);
        EXPECT_THAT(records->memory().find(id)->tags, ElementsAre("softmax", "layer_norm"));
        EXPECT_EQ(records->memory().values().of(id, Stage::Drafting, "cpu").q, 0.5);
    }
}

TEST_F(Recording, KeepsApartLessonsThatDifferInANameAVerdictOrATarget) {
    const auto before = count();
    auto opposite = lesson("Mul", "softmax", 12);
    opposite.text = replace_all(opposite.text, "mended", "never mended");
    auto elsewhere = lesson("Mul", "softmax", 12);
    elsewhere.targets = {"ascend-emu"};
    for (const auto& item : {lesson("Mul", "softmax", 12), lesson("Div", "softmax", 12), opposite, elsewhere})
        add({item});
    EXPECT_EQ(count(), before + 4);
}

TEST_F(Recording, MergesByWhatAnExperienceSaysAndNotByItsTemplate) {
    const auto is_new = [&](std::string title, std::string text) {
        const auto before = count();
        add({{.kind = ItemKind::Experience, .title = std::move(title), .text = std::move(text)}});
        return count() > before;
    };
    const auto* gain = "This made the task 1.4x as fast, from a kernel whose bottleneck was the memory.";
    EXPECT_TRUE(is_new("Faster: use wide tiles", gain));
    EXPECT_TRUE(is_new("Faster: use narrow tiles", gain));
    const std::string error = "kernel.asc:9:5: error: 'Subs' was not declared in this scope\n";
    EXPECT_TRUE(is_new("Failed", error + "    9 | Subs(y_local, x_local, mean, kWidth);\n      | ^~~~"));
    EXPECT_FALSE(is_new("Failed", error + "   31 | Subs(row, row, largest, n);\n      | ^~~~"));
}

TEST_F(Recording, TakesAUsersItemOnceAndWidensIt) {
    const auto before = count();
    const auto ids = records->add(
        {MemoryItem{.targets = {"cpu"}, .text = "a note"}, MemoryItem{.targets = {"cpu"}, .text = "a note"}});
    EXPECT_EQ(records->add({MemoryItem{.targets = {"ascend-emu"}, .text = "a note"}}).front(), ids.back());
    reopen();
    EXPECT_EQ(count(), before + 1);
    EXPECT_THAT(records->memory().find(ids.front())->targets, ElementsAre("cpu", "ascend-emu"));
}

TEST_F(Recording, CommitsTheDialogueAndAProjectAsFiles) {
    const auto source =
        Source(OperatorProject({{"op_host/a.cpp", "host\n"}, {"op_kernel/a.cpp", "device\n"}}));
    const auto commit =
        add({}, {.candidate = {source}, .dialogue = Dialogue{"call-1", "the question", "the answer"}}).commit;
    EXPECT_EQ(git({"show", commit + ":prompt.md"}), "the question");
    EXPECT_EQ(git({"show", commit + ":reply.md"}), "the answer");
    EXPECT_EQ(git({"show", commit + ":project/op_kernel/a.cpp"}), "device\n");
    EXPECT_THAT(git({"show", commit + ":attempt.json"}),
                AllOf(HasSubstr("call-1"), Not(HasSubstr("the answer"))));
    reopen();
    EXPECT_EQ(records->attempt(commit).dialogue->reply, "the answer");
    EXPECT_EQ(records->attempt(commit).candidate.source, source);
}

TEST_F(Recording, CommitsAProjectThatGitCannotHoldAsOneText) {
    for (const auto& files :
         {ProjectFiles{{"a", "1\n"}, {"a/b", "2\n"}}, ProjectFiles{{".GIT/config", "1\n"}}}) {
        const auto commit = add({}, {.candidate = {OperatorProject(files)}}).commit;
        EXPECT_EQ(git({"show", commit + ":kernel.cpp"}), OperatorProject(files).text);
    }
}

}  // namespace
}  // namespace evokernel::testing
