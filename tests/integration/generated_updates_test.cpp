#include <gmock/gmock.h>

#include "tests/support/agreement.h"

// The generator's kernels for tasks whose `forward` changes a buffer, and for indices that are out of range.
namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// A task with a buffer of `shape` under each of `names`, whose `forward` takes `x` and the positions `p`.
std::string stateful_task(std::string_view names, std::string_view shape, std::string_view forward,
                          std::string_view x) {
    return fmt::format(R"(import torch

class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        for name in "{}":
            self.register_buffer(name, torch.randn({}))
        self.register_buffer("steps", torch.tensor(20000001))

    def forward(self, x, p):
        self.steps += 1{}

def get_inputs():
    return [torch.randn({}), torch.randperm(4)[:2]]
)",
                       names, shape, forward, x);
}

TEST(GeneratedUpdates, WriteOnlyWhatChanges) {
    const auto task = stateful_task("abcd", "3, 50, 21", R"(
        before = self.a[:, 7].clone()
        self.a[:, p] = x
        self.a[:, 7] = x[:, 0]
        self.b[1].index_copy_(0, p, x[0])
        self.c[1:, 3:5].copy_(x[1:])
        self.d[2, :, 4][9] += x.sum()
        self.d.index_add_(1, p, x)
        return self.a.sum(1) - before, x @ self.b.mT)",
                                    "3, 2, 21");
    expect_agreement(task);
    const auto problem = lab().load(task);
    for (const auto& schedule : {Schedule{}, tuned_schedule()}) {
        const auto source = source_for(problem, schedule);
        for (const auto* whole : {"3150", "in_b[", "in_c["}) EXPECT_THAT(source, Not(HasSubstr(whole)));
    }
}

TEST(GeneratedUpdates, ReadOldValuesBeforeTheyGo) {
    expect_agreement(stateful_task("abcdefg", "7, 7", R"(
        self.a.mul_(0.9).add_(x, alpha=0.1)
        self.b, self.c = self.c, self.b + self.a
        self.d = self.d.T + x @ self.d
        self.e[1:] = self.e[:-1].clone()
        self.e[0] = x[0]
        old = self.f * 2
        self.f[p] = x[:2]
        self.f *= 0.5
        kept = self.g.clone()
        self.g[p] = 1.0
        return x - self.a, old + self.f, kept.tanh() + self.g)",
                                   "7, 7"),
                     {"cpu", "ascend-emu"}, {}, {tuned_schedule("inline * costly; slice * 1%")});
}

TEST(GeneratedLookups, StayInsideWhateverTheIndex) {
    const auto* inputs = "torch.randn(9, 40), torch.tensor([3, -2, 9, -10, 2**40, -2**62, 0, 8])";
    // What lies outside counts as the last.
    const auto guarded = task_text(
        "x, i: [(x[j], x.index_add(0, j, x[:8])) for j in [torch.where((i < -9) | (i > 8), 8, i) % 9]]",
        inputs);
    const auto bare =
        task_text("x, i: x[i], x.index_add(0, i, x[:8])", "torch.randn(9, 40), torch.arange(8)");
    for (const auto* target : {"cpu", "ascend-emu"}) {
        for (const auto& schedule : {Schedule{}, tuned_schedule()}) {
            const auto problem = lab().load(guarded, {.target = target});
            EXPECT_EQ(lab().fault(problem, source_for(lab().load(bare, {.target = target}), schedule),
                                  lab().oracle.trials(problem, {Check::Paper, 1e-5})),
                      "")
                << target;
        }
    }
}

}  // namespace
}  // namespace evokernel::testing
