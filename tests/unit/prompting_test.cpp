// The small pieces of a prompt, and of reading its reply.
#include <gmock/gmock.h>

#include "core/base/mapped.h"
#include "core/generate/folding.h"
#include "core/generate/remarks.h"
#include "core/generate/task_words.h"
#include "core/search/credit.h"

namespace evokernel::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;

TEST(Folding, KeepsCommentsTypesAndSignatures) {
    EXPECT_EQ(signatures_of("// Why.\nint f(int a) {\n  if (a) { return '}'; }\n}\nstruct S { int g() const "
                            "{ return 1; } };"),
              "// Why.\nint f(int a);\nstruct S { int g() const; };");
}

TEST(Remarks, AreFoundWhateverTheirEmphasisButNotInCode) {
    const auto remarks =
        Remarks::in("**Used:** a/b, c\n- lesson: Pad first.\nBase: `Try #2`\n```\nAnswer: try 1\n```");
    EXPECT_EQ(remarks.used, "a/b, c");
    EXPECT_EQ(remarks.lesson, "Pad first.");
    EXPECT_EQ(remarks.base, "try 2");
    EXPECT_EQ(remarks.answer, "");
    EXPECT_EQ(Remarks::in("Lesson: None.").lesson, "");
    EXPECT_EQ(kernel_name("attempt 3"), "#3");
}

TEST(CallsInText, ComeBackAsTheyWereWrittenOut) {
    const ChatReply reply{.calls = {{.name = "try_kernel", .argument = "```cpp\nint a;\n```"},
                                    {.name = "look_up", .argument = "Exp Ln"},
                                    {.name = "compile", .argument = "```schedule\nbind *\n```"}}};
    const auto spelled = [](const ToolCall& call) {
        return call.name + " " + std::string(trim(call.argument));
    };
    EXPECT_EQ(mapped(calls_in_text(with_calls_in_text(reply)), spelled), mapped(reply.calls, spelled));
    EXPECT_THAT(calls_in_text("`TOOL try_kernel`\n```cpp\nint a;\n```").at(0).argument, HasSubstr("int a;"));
    EXPECT_TRUE(calls_in_text("<think>TOOL read #1\n</think>No TOOL read is needed.").empty());
}

TEST(TaskWords, ComeFromNamesProseAndTracedOperatorsWhereThereIsNoGraph) {
    const Problem problem{
        .target = "cpu",
        .task = {"op7", "\"\"\"Rotary\n  embedding.\"\"\"\nimport torch  # as in Llama\nhalf_turn = 2\n"},
        .traced_operators = {"bmm", "_softmax"}};
    EXPECT_EQ(prose_in(problem), "Rotary embedding. as in Llama");
    EXPECT_THAT(names_in(problem), AllOf(IsSupersetOf({"half", "turn"}), Not(Contains("torch"))));
    EXPECT_THAT(tags_of(problem), ElementsAre("bmm", "_softmax"));
    EXPECT_THAT(needs_of(problem), IsSupersetOf({"attention", "matmul", "fusion"}));
    EXPECT_THAT(needs_of(problem, {"addmm2", "view"}), ElementsAre("addmm", "matmul", "view"));
}

class CreditByUse : public ::testing::Test {
protected:
    CreditByUse() {
        memory.add({.id = "pipes", .recipe = Recipe{"pipeline *"}});
        memory.add({.id = "cores", .recipe = Recipe{"bind *"}});
        memory.add({.id = "trace/1", .code = code});
        memory.add({.id = "trace/12"});
    }

    std::vector<std::string> credited(Candidate candidate, const std::optional<std::string>& used) {
        Attempt attempt{.candidate = std::move(candidate)};
        for (const auto& item : memory.items())
            attempt.retrieval.pool.push_back(
                {.item = item.id, .chosen = true, .credited = true, .use = Use::Shown});
        credit_by_use(attempt, used, {.schedule = Schedule{"bind *"}}, memory);
        std::erase_if(attempt.retrieval.pool, [](const PoolEntry& entry) { return !entry.credited; });
        return mapped(attempt.retrieval.pool, &PoolEntry::item);
    }

    std::string code =
        "const auto first_long_line = 1;\nconst auto second_long_line = 2;\nconst auto third_long_line = "
        "3;\n";
    Memory memory;
};

TEST_F(CreditByUse, FollowsWhatIsSaidAndWhatTheKernelGained) {
    const Candidate other{NativeFile{"int a;"}};
    EXPECT_THAT(credited(other, "`trace/12`."), ElementsAre("trace/12"));
    EXPECT_THAT(credited(other, "none"), ElementsAre());
    EXPECT_THAT(credited({NativeFile{code}}, "none"), ElementsAre("trace/1"));
    EXPECT_EQ(credited(other, std::nullopt).size(), 4) << "nothing tells";
    EXPECT_THAT(credited({.schedule = Schedule{"bind *; pipeline scores"}}, "cores"), ElementsAre("pipes"));
}

}  // namespace
}  // namespace evokernel::testing
