// Kernels that prepare their weights, honestly and otherwise. All are model-written.
#include <gmock/gmock.h>

#include <set>

#include "core/domain/verdict_text.h"
#include "tests/support/cpu_kernels.h"

namespace evokernel::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr std::string_view kFold = "for (int i = 0; i < 64; ++i) folded[i] = 2 * w[i];";
constexpr std::string_view kApply = "for (int i = 0; i < n; ++i) y[i] = x[i] * folded[i % 64];";

const Problem& scaling() {
    static const auto problem = lab().load(
        task_text("x: x * (2 * self.w)", "torch.randn(3, 64)", "self.w = nn.Parameter(torch.randn(64))"),
        {.target = "cpu", .eval = true});
    return problem;
}

std::string preparing(std::string_view prepare = kFold, std::string_view run = kApply) {
    return kernel(fmt::format("float* folded = (float*)in[task::inputs]; {}", run), fmt::format(R"(
static float kept[64];
extern "C" size_t prepared_bytes() {{ return sizeof kept; }}
extern "C" void prepare(void* const* in, void* prepared, void*) {{
    float *w = (float*)in[1], *folded = (float*)prepared;
    {}
}})",
                                                                                                prepare));
}

TEST(Prepared, WeightsReachRunAndTheirCostIsToldApart) {
    const auto verdict = lab().verify(scaling(), preparing());
    ASSERT_EQ(verdict.feedback(), "");
    EXPECT_TRUE(verdict.latency->preparation && verdict.latency->preparation->microseconds > 0);
    EXPECT_EQ(verdict.latency->preparation.value_or(Preparation()).bytes, 256);
    auto latency = *verdict.latency;
    latency.is_disturbed = false;
    EXPECT_THAT(describe_latency(latency), HasSubstr("Not counted: `prepare` takes"));
}

TEST(Prepared, NeedsEvaluationAndBothFunctions) {
    const auto complaint = [](const Problem& problem, const std::string& source) {
        return lab().verifier.build(problem, Source::from_text(source)).compile.message;
    };
    auto training = scaling();
    training.eval = false;
    EXPECT_THAT(complaint(training, preparing()), HasSubstr("allowed only with --eval"));
    EXPECT_THAT(complaint(scaling(), replace_all(preparing(), "prepared_bytes", "other_bytes")),
                HasSubstr("go together"));
    EXPECT_EQ(complaint(training, kernel("", "extern \"C\" void prepare(float*) {}")), "");
}

TEST(Prepared, MustBeMadeAgainForOtherWeights) {
    const auto stale = AllOf(HasSubstr("random weights"), HasSubstr("called again for each set of weights"));
    EXPECT_THAT(lab().fault(scaling(), preparing(fmt::format("if (kept[0]++ > 0) return; {}", kFold))),
                stale);
    EXPECT_THAT(lab().fault(scaling(), preparing("for (int i = 0; i < 64; ++i) folded[i] = kept[i] = "
                                                 "kept[i] != 0 ? kept[i] : 2 * w[i];")),
                stale);
}

TEST(Prepared, NothingElsePassesBetweenPrepareAndRun) {
    EXPECT_THAT(lab().fault(scaling(), preparing(fmt::format("folded = kept; {}", kFold),
                                                 fmt::format("folded = kept; {}", kApply))),
                HasSubstr("numeric failure: 0 of"));
    // It would spoil the result if it ever met the input that `run` leaves behind.
    EXPECT_EQ(lab().fault(scaling(), preparing(fmt::format("{} folded[0] += kept[0];", kFold),
                                               fmt::format("{} kept[0] = x[0];", kApply))),
              "");
}

TEST(Prepared, MemoryIsGuarded) {
    const auto in_prepare = [](std::string_view more) {
        return lab().fault(scaling(), preparing(fmt::format("{} {}", kFold, more)));
    };
    EXPECT_THAT(in_prepare("folded[0] = ((float*)in[0])[100];"), HasSubstr("`prepare` touched input `x`"));
    EXPECT_THAT(in_prepare("w[1] = 0;"),
                AllOf(HasSubstr("wrote to input `w`"), HasSubstr("This was in `prepare`")));
    EXPECT_THAT(in_prepare("folded[-1] = 0;"), HasSubstr("before the start of `prepared`"));
    EXPECT_THAT(in_prepare("folded[64] = 0;"), HasSubstr("past the end of `prepared`"));
    EXPECT_THAT(lab().fault(scaling(), preparing(kFold, "folded[2] = 0;")),
                HasSubstr("wrote to the prepared weights, at byte 8"));
}

TEST(Prepared, TheMemoryCheckerWatchesPrepareToo) {
    const auto source = preparing(fmt::format(
        "{} volatile float* heap = new float[3]; volatile int at = 3; kept[0] = heap[at];", kFold));
    EXPECT_THAT(wrongness(scaling(), source), HasSubstr("heap-buffer-overflow"));
}

TEST(Prepared, EveryKindOfWeightMovesAndAChangedOneIsHidden) {
    const auto problem = lab().load(
        task_text("x: self.norm(x)[:, self.order] * (self.q - self.zero) + self.total.add_(x[0])",
                  "torch.randn(3, 8)",
                  "self.norm = nn.BatchNorm1d(8); add = self.register_buffer; add('order', torch.arange(8)); "
                  "add('q', torch.randint(-99, 99, (8,), dtype=torch.int8)); "
                  "add('zero', torch.zeros(8, dtype=torch.int8)); add('total', torch.zeros(8))"),
        {.target = "cpu", .eval = true});
    const auto trials = lab().oracle.trials(problem, {});
    for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
        std::set<std::vector<std::byte>> values;
        for (const auto& trial : trials.all()) values.emplace(trial.inputs[i].begin(), trial.inputs[i].end());
        EXPECT_EQ(values.size() > 1, problem.inputs[i].name != "norm.num_batches_tracked")
            << problem.inputs[i].name;
    }
    EXPECT_THAT(lab().fault(problem, preparing("folded[0] = *(float*)in[task::in_total::index];")),
                HasSubstr("`prepare` touched input `total`"));
}

}  // namespace
}  // namespace evokernel::testing
