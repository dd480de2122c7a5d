// What the fuzzers found, and faults of the same kinds.

#include <gmock/gmock.h>

#include "core/backend/ascend/device_rules_arithmetic.h"
#include "core/backend/source_rules.h"

namespace evokernel {
namespace {

TEST(Fuzzed, ALocationWithoutALineStillGivesItsFinding) {
    const auto findings = refused_arithmetic(R"(  %1 = fadd double %0, 1.0, !dbg !4
!2 = !DIFile(filename: "kernel.asc", directory: ".")
!3 = distinct !DISubprogram(name: "k", file: !2, line: 1)
!4 = !DILocation(column: 3, scope: !3))",
                                             "");
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0].rule, "double");
    EXPECT_EQ(findings[0].line, 0);
}

TEST(Fuzzed, ALineMarkerOutOfRangeHidesNothing) {
    const auto expanded = "# 1 \"kernel.cpp\"\n# 99999999999 \"other.h\"\nasm(\"nop\");\n";
    EXPECT_THAT(broken_rule_after_expansion(find_target("cpu"), expanded, {{"kernel.cpp", ""}}),
                ::testing::Optional(::testing::HasSubstr("asm")));
}

}  // namespace
}  // namespace evokernel
