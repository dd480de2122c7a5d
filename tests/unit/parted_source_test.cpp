#include "core/domain/parted_source.h"

#include <gmock/gmock.h>

#include "core/backend/ascend/callable_kernels.h"
#include "core/backend/pieces.h"
#include "core/backend/self_inclusion.h"
#include "core/backend/source_rules.h"
#include "core/base/text.h"
#include "core/domain/verdict_text.h"

namespace evokernel::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

PartedSource two_parts() {
    return {.schedule = "part first\npart second\n",
            .parts = {{"first",
                       {"mul"},
                       "static int own() { return 1; }\n\nvoid part_first(float* x,\n        int n) {\n"
                       "    x[0] = twice(n + own());\n}\n"},
                      {"second", {"add", "relu"}, "void part_second(float* x) { x[0] += kOne; }\n"}},
            .given = {{"first", "mul", std::nullopt, DType::Float16, {"2*n", "4"}, {"8", "1"}, 64},
                      {"second", "relu", 0}},
            .run = "extern \"C\" void run(float* x) {\n    part_first(x, 1);\n    part_second(x);\n}\n",
            .helpers = {{"basics", {}, "#include <cstdint>\nconstexpr int kOne = 1;\n"},
                        {"twice", {"first"}, "static float twice(float x) { return x + x; }\n"}}};
}

std::string two_parts_with(std::string_view old_text, std::string_view new_text) {
    EXPECT_THAT(two_parts().text(), HasSubstr(std::string(old_text)));
    return replace_all(two_parts().text(), old_text, new_text);
}

int line_with(std::string_view text, std::string_view words) {
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, text.find(words)), '\n'));
}

std::string rule_broken_by(const std::string& source) {
    return broken_source_rule(find_target("cpu"), source).value_or("");
}

TEST(PartedSource, ReadsWhatItWrites) {
    EXPECT_EQ(PartedSource::read(two_parts().text()), two_parts());
    EXPECT_EQ(PartedSource::read(two_parts_with("\n", " \n")), two_parts());
}

TEST(PartedSource, DoesNotReadAnotherLayout) {
    EXPECT_FALSE(PartedSource::read("void run() {}\n"));
    EXPECT_FALSE(PartedSource::read(two_parts().text() + "int after;\n"));
    EXPECT_FALSE(PartedSource::read(two_parts_with("//// RUN\n", "")));
    EXPECT_FALSE(PartedSource::read(two_parts_with("//// PART first", "int before;\n//// PART first")));
}

TEST(PartedSource, TellsThePartOfALine) {
    const auto text = two_parts().text();
    const auto part_with = [&](std::string_view words) {
        return part_at(sections_of(text), line_with(text, words));
    };
    EXPECT_EQ(part_with("int own()"), 0);
    EXPECT_EQ(part_with("+= kOne"), 1);
    for (const auto* outside : {"Schedule", "void run", "float twice"})
        EXPECT_EQ(part_with(outside), std::nullopt);
}

TEST(SelfInclusion, PutsTheHelpersFirstUnderTheirOwnLineNumbers) {
    const auto text = two_parts().text() + "int after;\n";
    const auto ordered = helpers_first(text, "kernel.cpp");
    EXPECT_THAT(ordered, Not(HasSubstr("READING_HELPERS")));
    EXPECT_LT(ordered.find("float twice"), ordered.find("int own"));
    int number = 0;
    const auto lines = split(text, '\n');
    for (const auto line : split(ordered, '\n')) {
        if (line.starts_with("#line ")) {
            number = std::stoi(std::string(line.substr(6))) - 1;
        } else if (++number; !line.empty()) {
            EXPECT_EQ(line, lines.at(number - 1));
        }
    }
    EXPECT_EQ(helpers_first("int x;\n", "kernel.cpp"), "int x;\n");
}

TEST(SelfInclusion, AnExportNamesItselfAndIsStillMadeOfParts) {
    const auto exported = portable_source(two_parts().text(), "kernel.cu");
    EXPECT_THAT(exported, AllOf(HasSubstr("#include \"kernel.cu\""), Not(HasSubstr("__FILE_NAME__"))));
    EXPECT_EQ(PartedSource::read(exported), two_parts());
    EXPECT_EQ(rule_broken_by(exported), "");
    const auto longer = two_parts().text() + "int after;\n";
    EXPECT_EQ(portable_source(longer, "kernel.cu"), helpers_first(longer));
}

TEST(SelfInclusion, TheRulesAllowOnlyTheInclusionThatIsNeverCompiled) {
    EXPECT_EQ(rule_broken_by(two_parts().text()), "");
    const auto* redefined = "#undef __FILE_NAME__\n#define __FILE_NAME__ <thread>\n";
    EXPECT_THAT(rule_broken_by(redefined + std::string(kSelfInclusion)),
                HasSubstr("may include itself only"));
    EXPECT_THAT(helpers_first(redefined + two_parts().text()), Not(HasSubstr(std::string(kSelfInclusion))));
    for (const auto* line : {"#include __FILE_NAME__", "#else", "#endif", "#undef READING_HELPERS"}) {
        EXPECT_THAT(rule_broken_by(two_parts_with("//// RUN", fmt::format("{}\n//// RUN", line))),
                    HasSubstr("may include itself only"));
    }
    const auto in_helper = two_parts_with("return x + x;", "asm(\"\");");
    EXPECT_THAT(rule_broken_by(in_helper),
                HasSubstr(fmt::format("kernel.cpp:{}: `asm`", line_with(in_helper, "asm"))));
}

/// For each unit, whether it is as it is in `two_parts`.
std::vector<bool> units_kept_by(const std::string& source) {
    const auto before = Pieces::of(two_parts().text()).value().units;
    const auto after = Pieces::of(source).value().units;
    std::vector<bool> kept(after.size());
    for (std::size_t i = 0; i < after.size(); ++i) kept[i] = after[i] == before.at(i);
    return kept;
}

TEST(Pieces, AUnitChangesOnlyWithWhatItUses) {
    EXPECT_THAT(units_kept_by(two_parts_with("return 1;", "\n\nreturn 2;")), ElementsAre(false, true, true));
    EXPECT_THAT(units_kept_by(two_parts_with("x + x", "2 * x")), ElementsAre(false, true, false));
    EXPECT_THAT(units_kept_by(two_parts_with("part second\n", "part second\n//   more\n")),
                ElementsAre(true, true, true));
}

TEST(Pieces, APartGetsAHelperThatItNamesAndWhatOthersInclude) {
    EXPECT_THAT(Pieces::of(two_parts_with("+= kOne", "+= twice(1)")).value().units[1],
                HasSubstr("float twice"));
    EXPECT_THAT(
        Pieces::of(two_parts_with("static int own", "#include <cmath>\nstatic int own")).value().units[1],
        HasSubstr("#include <cmath>"));
}

TEST(Pieces, ThereAreNoneWhereSectionsCouldBearOnEachOther) {
    const std::vector<std::pair<std::string, std::string>> edits{
        {"void part_second(float", "static int own() { return 2; }\nvoid part_second(float"},
        {"+= kOne", "+= own()"},
        {"static int own", "#define kOne 2\nstatic int own"},
        {"static int own", "#pragma GCC optimize(\"O0\")\nstatic int own"},
        {"static int own", "static float twice(int) { return 0; }\nstatic int own"},
        {"static int own", "struct S {};\nS operator+(S, S);\nstatic int own"},
        {"static int own", "enum { x };\nstatic int own"},
        {"static int own", "namespace open {\nstatic int own"},
        {"static int own", "namespace n {}\nusing namespace n;\nstatic int own"},
        {"static int own", "/* static int own"},
        {"return 1;", "return __LINE__;"},
        {"constexpr int kOne", "static int kOne"},
        {"return x + x;", "static int calls; return ++calls;"},
        {"//// HELPER basics\n", "//// HELPER basics\\\n"}};
    for (const auto& [old_text, new_text] : edits)
        EXPECT_FALSE(Pieces::of(two_parts_with(old_text, new_text))) << new_text;
}

TEST(PartedSource, AnOperatorProjectKeepsNoneOfItsHostCode) {
    const CallableKernels device(R"(__aicore__ inline void part_of_a_row() {}
extern "C" __global__ __aicore__ void twice(GM_ADDR x) { part_of_a_row(); }
size_t scratch_of_a() { return 0; }
void part_a(uint8_t* x, void* stream) { twice<<<1, nullptr, stream>>>(x); }
static const size_t kScratch = scratch_of_a();
static size_t more() { return kScratch; }
extern "C" void run_part(int, uint8_t* x) { part_a(x, nullptr); })");
    EXPECT_EQ(device.source,
              "__aicore__ inline void part_of_a_row() {}\n__aicore__ inline void twice(GM_ADDR x) { "
              "part_of_a_row(); }");
}

TEST(PartedSource, AnOperatorProjectKeepsAMarkedWorkspacesLayout) {
    const CallableKernels device(
        "__global__ void mixed(__kfc_workspace__ GM_ADDR room, int n) { use(room); }\n"
        "__global__ void plain(GM_ADDR room) { use(room); }");
    EXPECT_EQ(device.source,
              "__aicore__ inline void mixed(GM_ADDR room, int n) { room += 16 << 20; use(room); }\n"
              "__aicore__ inline void plain(GM_ADDR room) { use(room); }");
}

TEST(PartTimes, OnlyTheSlowestOfManyAreNamed) {
    Latency latency{.kind = LatencyKind::Modelled};
    for (int i = 1; i <= 14; ++i) latency.profile.parts.push_back({fmt::format("p{}", i), 10.0 * i});
    EXPECT_THAT(describe_latency(latency), AllOf(HasSubstr("\nParts, modelled in place: p3 "),
                                                 HasSubstr("(13%), and 2 more "), Not(HasSubstr("p2 "))));
}

}  // namespace
}  // namespace evokernel::testing
