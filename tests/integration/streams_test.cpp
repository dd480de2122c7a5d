// Algorithms that come from schedules alone, written as a user would write them.
#include <gmock/gmock.h>

#include "core/base/text.h"
#include "core/domain/varying.h"
#include "tests/support/agreement.h"

namespace evokernel::testing {
namespace {

using compiler::Level;
using ::testing::HasSubstr;
using ::testing::Not;

const std::vector<std::string> kAllTargets{"cpu", "ascend-emu", "cuda"};

Problem problem_on(const std::string& target, const std::string& task, TaskOptions options = {}) {
    options.target = target == "cuda" ? "cpu" : target;
    return lab().load(task, options);
}

/// How many stages load `buffer` in the nests of a schedule.
std::ptrdiff_t readers_of(const std::string& buffer, const std::string& nests) {
    return std::ranges::count_if(split(nests, '\n'),
                                 [&](std::string_view line) { return contains(line, buffer + "["); });
}

TEST(Streams, GiveAnOnlineSoftmaxOnEveryBackend) {
    const auto task =
        task_text("x, hidden: (x * 9).masked_fill(hidden, float('-inf')).softmax(1)",
                  "torch.randn(7, 300), (torch.arange(300) < 150) ^ (torch.arange(7) % 2 == 0)[:, None]");
    const std::string online = "inline *; inline weights; fuse *; stream largest, total 64\n";
    for (const auto& target : kAllTargets) {
        const auto problem = problem_on(target, task);
        const Schedule fast{online + "vectorise *; bind *; keep *; pipeline *"};
        EXPECT_THAT(compiler_on(target, problem).text_of(Level::Loops, fast),
                    HasSubstr("for piece_start < 300 by 64"));
        expect_right(target, problem, {online});
        expect_right(target, problem, fast);
    }
}

TEST(Streams, GiveALayerNormsMomentsInOneStablePass) {
    const auto task = task_text("x: F.layer_norm(x + 1000, [1000])", "torch.randn(6, 1000)");
    const Schedule one_pass{
        "inline *; fuse *; stream mean_sum, variance_sum 128; vectorise *; bind *; keep *"};
    for (const auto& target : kAllTargets) {
        const auto problem = problem_on(target, task);
        EXPECT_THAT(compiler_on(target, problem).text_of(Level::Nests, one_pass),
                    HasSubstr("variance_sum_centre"));
        expect_right(target, problem, one_pass);
    }
    // A piece is copied in once for both of its reductions, and the row once more for the result.
    const auto source = source_for(problem_on("ascend-emu", task), {one_pass.text + "; keep mean_sum"});
    EXPECT_EQ(
        std::ranges::count_if(split(source, '\n'), [](auto line) { return contains(line, "copy_in(in_x"); }),
        2);
}

TEST(Streams, FindAnExtremeWithItsPosition) {
    const auto task =
        task_text("x: x.round().max(1), x.round().argmin(0), x.log().argmax(1), x.logsumexp(1), x.var(0)",
                  "torch.randn(40, 70) + 2");
    const Schedule schedule{"inline * costly; fuse *; stream * 16; vectorise *; bind *; keep *"};
    for (const auto& target : kAllTargets) {
        const auto problem = problem_on(target, task);
        EXPECT_THAT(compiler_on(target, problem).outline_of(schedule).steps,
                    HasSubstr("stream max, position 16"));
        expect_right(target, problem, schedule);
    }
}

TEST(Extremes, AreFoundInTheirStretchFirst) {
    // Ties and NaN lie in several stretches, and the prime length makes those overlap.
    const auto task = task_text(
        "x, y: x.round().argmax(1), *x.round().min(1), y.log().argmax(0), (y * 0).argmin(0), y.argmax(0)",
        "torch.randn(3, 2053), torch.randn(1024) + 2.5");
    for (const auto* target : {"cpu", "ascend-emu"})
        expect_right(target, lab().load(task, {.target = target}),
                     tuned_schedule("keep *; narrow arg*, min"));
}

TEST(SmallMatrices, AreUnravelledIntoOneNest) {
    const auto task =
        "n = 70\n" + task_text(
                         "x, w: (lambda m: (m / m.sum(-2, True), m.amax(-1) @ torch.eye(3)))((lambda m: m / "
                         "m.sum(-1, True))"
                         "((lambda m: m / m.sum(-2, True))((x * w).softmax(-1) + x[:, :1].abs())))",
                         "torch.randn(n, 3, 5), torch.randn(3, 5)");
    const auto schedule = tuned_schedule("unravel *");
    expect_agreement(task, {"cpu", "ascend-emu"}, {}, {schedule});
    const auto problem = lab().load(task, {.target = "ascend-emu", .varying = {{"n", {1, 300}}}});
    expect_right("ascend-emu", problem, schedule);
    EXPECT_THAT(source_for(problem, schedule), ::testing::HasSubstr("_planes"));
}

TEST(Streams, FollowSizesThatVary) {
    TaskOptions options;
    add_varying("n=1,33,200", options.varying);
    for (const auto* target : {"cpu", "ascend-emu"}) {
        const auto problem = problem_on(
            target,
            "n = 200\n" + task_text("x: x.log_softmax(1), x.var(1, correction=0)", "torch.randn(5, n)"),
            options);
        const auto verdict =
            lab().verify(problem, source_for(problem, tuned_schedule("stream * 32; keep *")));
        EXPECT_EQ(verdict.anti_hack.message + verdict.compile.message, "");
        EXPECT_NE(verdict.correctness.status, GateStatus::Failed) << verdict.feedback();
    }
}

TEST(Streams, StopAtALengthThatIsReadFromATensor) {
    const auto task = task_text("x, n: x.masked_fill(torch.arange(256) >= n[:, None], float('-inf')).amax(1)",
                                "torch.randn(6, 256), torch.randint(1, 300, (6,))");
    const std::map<std::string, std::string> one_row{{"cpu", "tile amax terms"},
                                                     {"ascend-emu", "tile amax i0 terms; split amax i0 1"},
                                                     {"cuda", "tile amax terms; bind amax 32"}};
    for (const auto& [target, steps] : one_row) {
        const auto problem = problem_on(target, task);
        const Schedule schedule{"inline *; fuse *; stream amax 32; skip amax; vectorise *; bind *; " + steps};
        EXPECT_THAT(compiler_on(target, problem).source_for(schedule).text(),
                    ::testing::ContainsRegex("unmasked_terms\\(.*in_n"));
        expect_right(target, problem, schedule);
    }
}

TEST(Streams, ThatTakeInAReductionOverOtherTermsAreSpelledOutSoAsToReadBack) {
    const auto task = task_text("x: (x * x.mean(1, True)).amax(-1)", "torch.randn(4, 7, 13)");
    expect_right("cpu", problem_on("cpu", task), {"fuse *; stream mul, amax"});
}

constexpr auto kFlashAttention = R"(
inline *
slice scores i0 1
slice scores i1 64
fuse *
stream largest, total, mixed 64
tensorise scores, mixed
vectorise *
bind *
skip largest
)";

TEST(Streams, GiveCausalFlashAttention) {
    const auto problem_of = [](int length) {
        return problem_on("cpu",
                          task_text("q, k, v: F.scaled_dot_product_attention(q, k, v, is_causal=True)",
                                    fmt::format("*(torch.randn(1, 2, {}, 24) for _ in range(3))", length)));
    };
    const auto scratch_at = [&](int length) {
        const auto source = source_for(problem_of(length), {kFlashAttention});
        EXPECT_THAT(source, HasSubstr("piece_start < unmasked_terms("));
        const auto start = source.find("size_t scratch_of_");
        return source.substr(start, source.find('\n', start) - start);
    };
    EXPECT_EQ(scratch_at(192), scratch_at(768));
    expect_right("cpu", problem_of(192), {kFlashAttention});
}

TEST(Streams, TakeAttentionAsItIsWrittenOut) {
    const auto problem = problem_on(
        "cpu", task_text("q, k, v: (q @ k.mT * 0.3).softmax(-1) @ v",
                         "torch.randn(3, 50, 16), torch.randn(3, 150, 16), torch.randn(3, 150, 20)"));
    const auto schedule = tuned_schedule("stream * 64");
    EXPECT_THAT(compiler_on("cpu", problem).outline_of(schedule).steps,
                HasSubstr("stream product, largest, total, product2 64"));
    expect_right("cpu", problem, schedule);
}

TEST(Streams, ZeroARowThatMayAttendToNothing) {
    const auto task = task_text(
        "q, k, v, seen, is_used: (lambda s: torch.where(s.amax(-1, True) == -torch.inf, 0, s.softmax(-1))"
        ".where(is_used, 0) @ v)((q @ k.mT).masked_fill(~seen, -torch.inf))",
        "torch.randn(3, 50, 16), torch.randn(3, 150, 16), torch.randn(3, 150, 20), "
        "torch.arange(150) < torch.arange(-20, 130, 3)[:, None], torch.rand(3, 50, 1) > 0.3");
    const auto schedule = tuned_schedule("stream * 64; tensorise * fractals");
    for (const auto& target : kAllTargets) {
        const auto problem = problem_on(target, task);
        const Schedule named{schedule.text + "\nstream amax, total, product2 64"};
        EXPECT_THAT(compiler_on(target, problem).text_of(Level::Nests, named),
                    Not(HasSubstr("largest_piece")));
        expect_right(target, problem, named);
    }
}

TEST(Operands, ArePaddedWithNoCopy) {
    const auto task = task_text(
        "x: self.conv(x), self.depthwise(x), F.max_pool2d(x, 3, 2, 1)", "torch.randn(2, 6, 13, 21)",
        "self.conv, self.depthwise = nn.Conv2d(6, 20, 3, 2, 2), nn.Conv2d(6, 6, 3, padding=1, groups=6)");
    const auto schedule = tuned_schedule("inline padded*");
    for (const auto& target : kAllTargets) {
        const auto problem = problem_on(target, task);
        const auto compiler = compiler_on(target, problem);
        EXPECT_GT(readers_of("tmp_padded", compiler.text_of(Level::Nests, tuned_schedule())), 0);
        EXPECT_THAT(compiler.source_for(schedule).text(), Not(HasSubstr("tmp_padded")));
        expect_right(target, problem, schedule);
    }
}

TEST(Operands, OfEightBitsAreNeverWidenedInMemory) {
    const auto task =
        task_text("x: F.linear(x, self.w.float() * self.scale[:, None])", "torch.randn(21, 70)",
                  "self.register_buffer('w', torch.randint(-128, 128, (37, 70), dtype=torch.int8)); "
                  "self.register_buffer('scale', torch.rand(37) / 64)");
    for (const auto& target : kAllTargets) {
        const auto problem = problem_on(target, task);
        for (const auto* more : {"inline mul", "inline * unpacking; pack * smaller"}) {
            const auto schedule = tuned_schedule(more);
            EXPECT_THAT(compiler_on(target, problem).source_for(schedule).text(), Not(HasSubstr("tmp_")));
            expect_right(target, problem, schedule);
        }
    }
}

TEST(Weights, AreFoldedTransformedAndPackedOnce) {
    const auto task =
        task_text("x: self.linear(self.norm(self.conv(x)).relu().flatten(1))", "torch.randn(3, 8, 8, 8)",
                  "self.conv, self.norm, self.linear = nn.Conv2d(8, 24, 3, padding=1), nn.BatchNorm2d(24), "
                  "nn.Linear(1536, 50)");
    for (const auto& target : kAllTargets) {
        const auto problem = problem_on(target, task, {.eval = true});
        const auto schedule = tuned_schedule("fold *; prepare *; prepack *");
        const auto compiler = compiler_on(target, problem);
        EXPECT_THAT(compiler.outline_of(schedule).steps, HasSubstr("fold convolution\n"));
        EXPECT_THAT(compiler.source_for(schedule).text(), HasSubstr("extern \"C\" void prepare("));
        expect_right(target, problem, schedule);
    }
    const auto problem = problem_on("cpu", task, {.eval = true});
    const auto transformed = tuned_schedule("winograd *; prepare *; prepack point_sums, product");
    expect_right("cpu", problem, transformed);
    EXPECT_THAT(source_for(problem_on("cpu", task), tuned_schedule("fold *; prepare *; prepack *")),
                Not(HasSubstr("prepare(")));
}

}  // namespace
}  // namespace evokernel::testing
