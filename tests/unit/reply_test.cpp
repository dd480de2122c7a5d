#include "core/generate/reply.h"

#include <gmock/gmock.h>

#include "core/base/text.h"
#include "core/domain/source.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kKernel = R"(#include "task.h"
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void*) {
    int tile = 4;
    int rows = 1;
}
)";

/// The reply, with the kernel in the place of each @.
Reading read(const std::string& reply, std::string_view base = "") {
    return read_reply(replace_all(reply, "@", kKernel), Source::from_text(std::string(base)));
}

TEST(Replies, TheKernelIsFoundHoweverItIsWrapped) {
    for (const auto* reply : {
             "@",
             "Here you are:\n\n@\nI hope that this helps.",
             "```cpp\n@```",
             "Sure! ```c++\n@```\nDone.",
             "~~~\n@~~~",
             "````cpp\n@````",
             "```cpp\n@",
             "@```\nThat is all.",
             "```python\nprint('void run() {}')\n```\n```cpp\n@```\nBuild it:\n```sh\ng++ k.cpp\n```",
             "```cpp\n@```\nThe heart of it is:\n```cpp\nint tile = 4;\n```",
             "```cpp\n@```\nIt defines:\n```cpp\nextern \"C\" void run(...) { /* ... */ }\n```",
             "```cpp\n#include <x>\nvoid run() { wrong; }\n```\nWait, no:\n```cpp\n@```",
             "<think>\n```cpp\n#include <x>\nvoid run() {}\n```\n</think>\n@",
             "Maybe\n```cpp\nint a;\n</think>\n```cpp\n@```",
         }) {
        const auto reading = read(reply);
        EXPECT_EQ(reading.candidate.source.text(), kKernel) << reply;
        EXPECT_FALSE(reading.is_cut_off) << reply;
    }
}

TEST(Replies, LineEndsAndAListsIndentAreUndone) {
    EXPECT_EQ(
        read("```cpp\r\n" + replace_all(std::string(kKernel), "\n", "\r\n") + "```").candidate.source.text(),
        kKernel);
    EXPECT_EQ(read("1. Code:\n   ```cpp\n   " + replace_all(std::string(kKernel), "\n", "\n   ") + "```")
                  .candidate.source.text(),
              kKernel);
}

TEST(Replies, AKernelToldInPartsIsPutTogether) {
    EXPECT_EQ(read("```cpp\nint aside;\n```\n```cpp\n#include <a>\n```\nthen\n```cpp\nint "
                   "f();\n```\n```cpp\nvoid run() {}\n```")
                  .candidate.source.text(),
              "#include <a>\nint f();\nvoid run() {}\n");
}

TEST(Replies, OneThatStopsShortIsNoAttempt) {
    for (const auto* reply : {"<think>\nFirst I will", "```cpp\nvoid run() {\n  for (",
                              "<<<<<<< SEARCH\nint tile = 4;\n=======\nint"})
        EXPECT_TRUE(read(reply, kKernel).is_cut_off) << reply;
}

TEST(Replies, OneWithNoCodeGetsAComplaint) {
    EXPECT_THAT(read("I cannot do that.").complaint, HasSubstr("no kernel"));
}

TEST(Replies, EditsChangeTheBase) {
    const auto edited = replace_all(std::string(kKernel), "= 4", "= 8");
    for (const auto* reply : {
             "<<<<<<< SEARCH\n    int tile = 4;\n=======\n    int tile = 8;\n>>>>>>> REPLACE",
             "```cpp\n<<<<<<< SEARCH\nint tile = 4;\n=======\n    int tile = 8;\n>>>>>>> REPLACE\n```",
             "<<<<<<< SEARCH\ntile = 4\n=======\ntile = 8\n>>>>>>> REPLACE",
             "```diff\n--- a/k.cpp\n+++ b/k.cpp\n-    int tile = 4;\n+    int tile = 8;\n     int rows = "
             "1;\n```",
         })
        EXPECT_EQ(read(reply, kKernel).candidate.source.text(), edited) << reply;
}

TEST(Replies, AnEditThatFitsNowhereOrTwiceIsExplained) {
    const auto complaint = [](const std::string& search, std::string_view base) {
        return read("<<<<<<< SEARCH\n" + search + "\n=======\nx\n>>>>>>> REPLACE", base).complaint;
    };
    EXPECT_THAT(complaint("int columns;", kKernel), HasSubstr("not in the file"));
    EXPECT_THAT(complaint("int ", kKernel), HasSubstr("more than once"));
    EXPECT_THAT(complaint("int", ""), HasSubstr("whole file"));
}

TEST(Replies, AProjectKeepsTheFilesThatAreLeftOut) {
    const auto base = OperatorProject({{"op_host/a.cpp", "host\n"}, {"op_kernel/a.cpp", "old\n"}}).text;
    const ProjectFiles expected{{"op_host/a.cpp", "host\n"}, {"op_kernel/a.cpp", "new\n"}};
    for (const auto* reply :
         {"```cpp\n//// FILE op_kernel/a.cpp\nnew\n```", "**`op_kernel/a.cpp`**:\n```cpp\nnew\n```",
          "```cpp\n//// FILE ../op_kernel/a.cpp\nnew\n```"})
        EXPECT_EQ(read(reply, base).candidate.source.files(""), expected) << reply;
}

TEST(Replies, TheSummaryIsTheLineAskedForOrTheFirstSentence) {
    EXPECT_EQ(read("Sure.\n**Summary:** Larger tiles.\n```\n@```").candidate.summary, "Larger tiles");
    EXPECT_EQ(read("Here it is:\n```\n@```\nIt uses all cores.").candidate.summary, "It uses all cores");
}

}  // namespace
}  // namespace evokernel::testing
