#include <gmock/gmock.h>

#include "core/backend/pieces.h"
#include "core/backend/piecewise_build.h"
#include "core/base/environment.h"
#include "core/base/paths.h"
#include "core/domain/parted_source.h"
#include "core/verify/part_times.h"
#include "tests/support/agreement.h"

namespace evokernel::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr auto kThreeSteps = "x: (x * 3).square() + 1";

constexpr auto kEntryPoints = R"(extern "C" size_t workspace_bytes(const int64_t*) { return 2 * 4096; }
extern "C" void run_part(int part, void* const* in, void* const* out, const int64_t* sizes, void* workspace,
        void* stream) {
    uint8_t* const between = static_cast<uint8_t*>(workspace);
    if (part == 0) part_triple((uint8_t*)in[0], between, ROWS, stream);
    if (part == 1) part_square(between, between + 4096, ROWS, stream);
    if (part == 2) part_shift(between + 4096, (uint8_t*)out[0], ROWS, stream);
}
extern "C" void run(void* const* in, void* const* out, const int64_t* sizes, void* workspace, void* stream) {
    for (int part = 0; part < 3; ++part) run_part(part, in, out, sizes, workspace, stream);
})";

constexpr auto kCpuPart = R"(void part_NAME(uint8_t* from, uint8_t* to, int64_t rows,
        void*) {
    const auto* x = reinterpret_cast<const FROM*>(from);
    auto* y = reinterpret_cast<TO*>(to);
    for (int64_t i = 0; i < rows; ++i)
        for (int64_t j = 0; j < 8; ++j) WORK;
})";

/// The first part keeps its result transposed. Where `rows` varies, the task's tensors are bfloat16.
PartedSource on_cpu(const std::string& rows = "16") {
    const bool varies = rows != "16";
    const auto part = [](const std::string& name, const char* from, const char* to, const char* work) {
        auto text = replace_all(replace_all(kCpuPart, "NAME", name), "WORK", work);
        return PartedSource::Part{name, {}, replace_all(replace_all(text, "FROM", from), "TO", to)};
    };
    const auto* narrow = R"(#include <cstring>
struct Element {
    uint16_t bits;
    operator float() const { return __builtin_bit_cast(float, uint32_t{bits} << 16); }
    void operator=(float x) { bits = (__builtin_bit_cast(uint32_t, x) + 0x8000) >> 16; }
};)";
    return {.parts = {part("triple", "Element", "float", "y[j * rows + i] = x[i * 8 + j] * 3"),
                      part("square", "float", "float", "y[i * 8 + j] = squared(x[j * rows + i])"),
                      part("shift", "float", "Element", "y[i * 8 + j] = x[i * 8 + j] + 1")},
            .given = {{"triple", "mul", std::nullopt, DType::Float32, {rows, "8"}, {"1", rows}, 0},
                      {"square", "pow_1", std::nullopt, DType::Float32, {rows, "8"}, {"8", "1"}, 4096},
                      {"shift", "add", 0}},
            .run = replace_all(kEntryPoints, "ROWS", varies ? "sizes[0]" : rows),
            .helpers = {{"types",
                         {},
                         "#include <cstddef>\n#include <cstdint>\n" +
                             std::string(varies ? narrow : "using Element = float;")},
                        {"squared", {"square"}, "static float squared(float x) { return x * x; }"}}};
}

constexpr auto kAscendPart =
    R"(extern "C" __global__ __vector__ __aicore__ void NAME_kernel(GM_ADDR from, GM_ADDR to) {
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float*)from);
    y.SetGlobalBuffer((__gm__ float*)to);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 512);
    const auto a = buffer.Get<float>();
    DataCopy(a, x, 128);
    PipeBarrier<PIPE_ALL>();
    WORK;
    put(y, a);
}
void part_NAME(uint8_t* from, uint8_t* to, int64_t, void* stream) {
    for (int i = 0; i < LAUNCHES; ++i) NAME_kernel<<<1, nullptr, stream>>>(from, to);
})";

/// The second part does its work four times.
PartedSource on_emulator() {
    const auto part = [](const std::string& name, const char* launches, const char* work) {
        auto text = replace_all(replace_all(kAscendPart, "NAME", name), "WORK", work);
        return PartedSource::Part{name, {}, replace_all(text, "LAUNCHES", launches)};
    };
    auto source = on_cpu();
    source.parts = {part("triple", "1", "Muls(a, a, 3.0f, 128)"), part("square", "4", "Mul(a, a, a, 128)"),
                    part("shift", "1", "Adds(a, a, 1.0f, 128)")};
    source.given[0].strides = {"8", "1"};
    source.helpers = {{"put", {}, R"(#include "kernel_operator.h"
using namespace AscendC;
__aicore__ static inline void put(const GlobalTensor<float>& to, const LocalTensor<float>& from) {
    PipeBarrier<PIPE_ALL>();
    DataCopy(to, from, 128);
})"}};
    return source;
}

Problem three_steps(const std::string& target) {
    return lab().load(task_text(kThreeSteps, "torch.rand(16, 8)"), {.target = target});
}

std::string text_with(const PartedSource& source, std::string_view old_text, std::string_view new_text) {
    EXPECT_THAT(source.text(), HasSubstr(std::string(old_text)));
    return replace_all(source.text(), old_text, new_text);
}

std::string place_of(std::string_view text, std::string_view words, std::string_view file) {
    return fmt::format("{}:{}", file, 1 + std::ranges::count(text.substr(0, text.find(words)), '\n'));
}

auto parts_are_named() {
    return ElementsAre(Field(&PartTime::name, "triple"), Field(&PartTime::name, "square"),
                       Field(&PartTime::name, "shift"));
}

TEST(Parts, OnlyThoseThatChangedAreCompiledAgain) {
    const auto problem = three_steps("cpu");
    const auto trials = lab().oracle.trials(problem, {});
    const auto cache = scratch_folder();
    const auto usual = environment_variable("XDG_CACHE_HOME");
    setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
    std::ptrdiff_t before = 0;
    const auto units_compiled_for = [&](const std::string& source) {
        EXPECT_EQ(lab().fault(problem, source, trials), "");
        const auto objects = std::distance(fs::directory_iterator(paths::user_cache() / "objects"), {});
        return objects - std::exchange(before, objects);
    };
    EXPECT_EQ(units_compiled_for(on_cpu().text()), 4);
    const auto first_changed = text_with(on_cpu(), "] * 3", "]\n * 3.0f");
    EXPECT_EQ(units_compiled_for(first_changed), 1);
    EXPECT_EQ(units_compiled_for(text_with(on_cpu(), "] + 1", "] + 1.0f")), 1);
    EXPECT_EQ(units_compiled_for(replace_all(first_changed, "] + 1", "] + 1.0f")), 0);
    for (const auto& entry : fs::directory_iterator(paths::user_cache() / "objects"))
        fs::resize_file(entry.path() / "piece.o", 0);
    EXPECT_EQ(lab().fault(problem, text_with(on_cpu(), "] * 3", "] * 3.f"), trials), "");
    setenv("XDG_CACHE_HOME", usual.c_str(), 1);
}

TEST(Parts, GeneratedKernelsAreBuiltInPieces) {
    const auto task = task_text("x, w: ((x.softmax(-1) @ w).erf() @ w).cumsum(0)",
                                "torch.rand(32, 64), torch.rand(64, 64)");
    for (const auto* target : {"cpu", "ascend-emu"}) {
        const auto problem = lab().load(task, {.target = target});
        for (const auto& schedule : {Schedule{}, tuned_schedule()})
            EXPECT_TRUE(Pieces::of(source_for(problem, schedule))) << target << ": " << schedule.text;
        const auto source = source_for(problem, tuned_schedule());
        const auto library = lab().toolchain.build(problem, source).value();
        EXPECT_FALSE(section_starts(library).empty()) << target;
    }
}

TEST(Parts, TheCompilerQuotesTheFilesOwnLinesAndRefusesWhatTheWholeFileIs) {
    const auto problem = three_steps("cpu");
    for (const auto* right : {"] + 1", "x * x"}) {
        const auto text = text_with(on_cpu(), right, std::string(right) + " + lacking");
        EXPECT_THAT(lab().fault(problem, text),
                    AllOf(HasSubstr(place_of(text, "lacking", "kernel.cpp") + ":"),
                          HasSubstr(std::string(right) + " + lacking;")));
    }
    EXPECT_THAT(
        lab().fault(problem, text_with(on_cpu(), "\nvoid part_s", "\nconstexpr int k = 1;\nvoid part_s")),
        HasSubstr("redefinition"));
}

TEST(Parts, MeasuredTimesAddUpToTheLatency) {
    const auto problem = three_steps("cpu");
    const auto parts_of = [&](const std::string& source) {
        Verification verification{lab().sandbox, {}, problem};
        Latency latency{.microseconds = 10};
        record_parts(verification, source, lab().toolchain.build(problem, source).value(),
                     lab().oracle.trials(problem, {}), latency);
        return latency.profile.parts;
    };
    const auto parts = parts_of(on_cpu().text());
    ASSERT_THAT(parts, parts_are_named());
    EXPECT_NEAR(parts[0].microseconds + parts[1].microseconds + parts[2].microseconds, 10, 1e-9);
    EXPECT_THAT(parts_of(text_with(on_cpu(), "run_part", "some_part")), ElementsAre());
    EXPECT_THAT(parts_of(text_with(on_cpu(), "part == 2", "part == 3")), ElementsAre());
}

TEST(Parts, ModelledTimesAndLinesFollowAPartThatHasMoved) {
    const auto problem = three_steps("ascend-emu");
    const auto expect_times = [](const std::optional<Latency>& latency) {
        ASSERT_THAT(latency.value().profile.parts, parts_are_named());
        EXPECT_NEAR(latency->profile.parts[1].microseconds / latency->microseconds, 4.0 / 6, 0.02);
    };
    const auto first = lab().verify(problem, on_emulator().text());
    ASSERT_TRUE(first.feasible()) << first.feedback();
    EXPECT_THAT(first.warnings, ElementsAre());
    expect_times(first.latency);

    const auto moved = text_with(on_emulator(), "3.0f, 128);", "3.0f, 128);\n\n\n");
    const auto second = lab().verifier.sample(problem, NativeFile{moved}, {}).latency;
    expect_times(second);
    const auto& cycles = second->profile.line_cycles;
    EXPECT_TRUE(cycles.contains(place_of(moved, "Adds(", "kernel.asc")));
    // A helper's callers pay for it.
    EXPECT_FALSE(cycles.contains(place_of(moved, "DataCopy(to", "kernel.asc")));
    auto launches_in_helper = on_emulator();
    auto& part = launches_in_helper.parts[1].text;
    launches_in_helper.helpers.push_back(
        {"square", {"square"}, replace_all(part, "void part_square", "static void launch")});
    part =
        "void part_square(uint8_t* from, uint8_t* to, int64_t, void* stream) { launch(from, to, 0, stream); "
        "}";
    expect_times(lab().verify(problem, launches_in_helper.text(), Check::Paper).latency);
}

TEST(Parts, AWrongResultNamesTheFirstWrongPart) {
    const auto problem = three_steps("cpu");
    const auto both =
        lab().verify(problem, replace_all(text_with(on_cpu(), "x * x", "x * x * 1.01f"), "] + 1", "] + 2"));
    EXPECT_EQ(both.wrong_part, "square");
    EXPECT_THAT(both.feedback(),
                HasSubstr("\nThe first wrong part is square: against PyTorch's value of that "
                          "name, `pow_1` has"));
    EXPECT_EQ(lab().verify(problem, text_with(on_cpu(), "] + 1", "] + 2")).wrong_part, "shift");

    const auto in_run = lab().verify(problem, text_with(on_cpu(), "part < 3", "part < 2"));
    EXPECT_EQ(in_run.wrong_part, "");
    EXPECT_THAT(in_run.feedback(), HasSubstr("Look at `run`"));
}

TEST(Parts, AFalseLineAboutATensorIsPassedOver) {
    auto source = on_cpu();
    source.given[0].offset = 8190;
    source.given[1].value = "unheard_of";
    const auto verdict = lab().verify(three_steps("cpu"), text_with(source, "x * x", "x"));
    EXPECT_EQ(verdict.wrong_part, "shift");
    EXPECT_THAT(verdict.feedback(), HasSubstr("could not be checked: triple, square."));
}

TEST(Parts, TheWrongOneIsFoundInSixteenBitsAtTheSizeThatFails) {
    const auto problem =
        lab().load("rows = 16\n" + task_text(kThreeSteps, "torch.rand(rows, 8)"),
                   {.target = "cpu", .dtype = DType::BFloat16, .varying = {{"rows", {1, 16}}}});
    auto source = on_cpu("rows");
    source.given[0].value = problem.graph.value().nodes.at(0).results.at(0).name;
    source.given[1].value = problem.graph->nodes.at(1).results.at(0).name;
    const auto verdict =
        lab().verify(problem, text_with(source, "= squared(", "= (rows == 1 ? 2 : 1) * squared("));
    EXPECT_EQ(verdict.wrong_part, "square");
    EXPECT_THAT(verdict.feedback(),
                AllOf(HasSubstr("This was at rows=1"), Not(HasSubstr("could not be checked"))));
}

TEST(Parts, ACrashOrAFaultNamesItsPart) {
    const auto crash =
        lab().verify(three_steps("cpu"), text_with(on_cpu(), "squared(x[", "squared(x[99999 + "));
    EXPECT_EQ(crash.wrong_part, "square");
    EXPECT_THAT(crash.feedback(), HasSubstr("past the end of the workspace"));

    const auto on_heap = text_with(on_cpu(), "    const auto* x = reinterpret_cast<const Element*>(from);",
                                   "    const auto* x = reinterpret_cast<const Element*>(from);\n"
                                   "    volatile char* own = new char[8];\n    own[rows / 2] = 0;");
    const auto checked = lab().verify(three_steps("cpu"), on_heap);
    EXPECT_EQ(checked.wrong_part, "triple");
    EXPECT_THAT(checked.feedback(), HasSubstr(place_of(on_heap, "own[rows", "kernel.cpp") + ": a write"));

    for (const auto* built_whole : {"", "int outside_the_layout;\n"}) {
        const auto text = text_with(on_emulator(), "3.0f, 128", "3.0f, 128000") + built_whole;
        const auto fault = lab().verify(three_steps("ascend-emu"), text);
        EXPECT_EQ(fault.wrong_part, *built_whole == 0 ? "triple" : "");
        EXPECT_THAT(fault.feedback(), HasSubstr(place_of(text, "128000", "kernel.asc") + ": "));
    }
    EXPECT_EQ(lab().verify(three_steps("ascend-emu"), text_with(on_emulator(), "3.0f", "4.0f")).wrong_part,
              "triple");
}

}  // namespace
}  // namespace evokernel::testing
