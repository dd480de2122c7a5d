#include "core/backend/source_rules.h"

#include <gmock/gmock.h>

#include "core/backend/ascend/launch_syntax.h"

namespace evokernel {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string rule(const std::string& source, std::string_view target = "cpu") {
    return broken_source_rule(find_target(target), source).value_or("");
}

TEST(SourceRules, NameTheLineAndTheRemedy) {
    EXPECT_THAT(rule("int a;\n\nvoid f() { asm(\"syscall\"); }"),
                AllOf(StartsWith("kernel.cpp:3:"), HasSubstr("Use intrinsics")));
    EXPECT_THAT(rule("#include <cmath>\n#include <cblas.h>"),
                AllOf(StartsWith("kernel.cpp:2:"), HasSubstr("These may: task.h")));
}

TEST(SourceRules, AreNotTrippedByCommentsOrStrings) {
    EXPECT_EQ(rule("// asm\n/* #include <cblas.h>\n asm */ auto a = \"asm \\\" asm\"; auto b = R\"x(\n)\" "
                   "asm\n)x\"; int plasma;"),
              "");
    EXPECT_EQ(rule("#include <immintrin.h>  // for AVX\n#include \"task.h\""), "");
}

TEST(SourceRules, AreNotHiddenByThem) {
    for (const auto* source :
         {R"(auto a = "//"; asm("");)", R"(char q = '"'; asm("");)",
          "int n = 1'000; asm(\"\"); int m = 2'000;", "as\\\nm(\"\");", "auto a = R\"(\\)\"; asm(\"\");",
          "/**/ # /**/ include <torch/torch.h>", "%:include <cblas.h>", "#define H <cblas.h>\n#include H",
          "#include \"/etc/intrin.h\""}) {
        EXPECT_NE(rule(source), "") << source;
    }
}

TEST(SourceRules, KeepADeviceKernelAwayFromTheCostModel) {
    EXPECT_THAT(rule("void f() { __builtin_memcpy(a, b, 9); }", "ascend-emu"), HasSubstr("Use DataCopy"));
    EXPECT_THAT(rule("auto p = tile.evokernel_emu_place;", "ascend-emu"),
                HasSubstr("belongs to the harness"));
    EXPECT_NE(rule("using V [[gnu::vector_size\n(64)]] = float;", "ascend-emu"), "");
    EXPECT_EQ(rule("int vector_size = 256; bool optimize;", "ascend-emu"), "");
    EXPECT_EQ(rule("void f() { __builtin_memcpy(a, b, 9); }"), "");
}

TEST(LaunchSyntax, BecomesACallAndKeepsItsLines) {
    EXPECT_EQ(rewrite_launches("ns::add<T<int>><<<n >> 1,\n nullptr, s>>>(x); // k<<<1>>>(y)"),
              "::AscendC::EmuLaunch([](auto... arguments) { ns::add<T<int>>(arguments...); }, n >> 1,\n "
              "nullptr, s)(x); "
              "// k<<<1>>>(y)");
    EXPECT_EQ(rewrite_launches("k << <1, 0, s>> > (x)"), rewrite_launches("k <<<1, 0, s>>> (x)"));
}

}  // namespace
}  // namespace evokernel
