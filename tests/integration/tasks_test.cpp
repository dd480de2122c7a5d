#include <gmock/gmock.h>

#include "core/backend/language/language.h"
#include "core/task/task_files.h"
#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> signature(const std::vector<TensorSpec>& tensors) {
    std::vector<std::string> lines;
    lines.reserve(tensors.size());
    for (const auto& tensor : tensors)
        lines.push_back(
            fmt::format("{} {}{}", tensor.name, name_of(tensor.dtype), format_shape(tensor.shape)));
    return lines;
}

std::string fault_of_draft(const Problem& problem) {
    return lab().fault(problem, compiler_for(problem, find_target("cpu").hardware).source_for({}).text());
}

std::string complaint(const std::string& text, const TaskOptions& options = {.target = "cpu"}) {
    return message_of<InputError>([&] { lab().load(text, options); });
}

TEST(Signature, FollowsTheContract) {
    const auto problem = lab().load(task_text(
        "x, pair, k: (x.mul_(k) @ self.a.weight + pair[0] * self.zeta, {'m': pair[1] + self.alpha})",
        "torch.rand(4, 2).T, [torch.rand(4), torch.rand(())], 0.5",
        "self.zeta = torch.ones(4); self.a = nn.Linear(4, 4, bias=False); self.tied = self.a; "
        "self.register_buffer('alpha', torch.ones(1), persistent=False); self.unused = nn.BatchNorm1d(1, "
        "affine=False)"));
    EXPECT_THAT(signature(problem.inputs),
                ElementsAre("x float32[2, 4]", "pair.0 float32[4]", "pair.1 float32[]",
                            "a.weight float32[4, 4]", "tied.weight float32[4, 4]",
                            "unused.running_mean float32[1]", "unused.running_var float32[1]",
                            "unused.num_batches_tracked int64[]", "alpha float32[1]", "zeta float32[4]"));
    EXPECT_THAT(signature(problem.outputs),
                ElementsAre("result0 float32[2, 4]", "result1 float32[1]", "x float32[2, 4]"));
    EXPECT_EQ(problem.scalars.at(0).literal, "0.5");
    EXPECT_EQ(problem.result_form, "(results[0], {'m': results[1]},)");
    EXPECT_EQ(fault_of_draft(problem), "");
}

TEST(Tasks, WorkAsPeopleWriteThem) {
    const auto folder = scratch_folder();
    const auto file = folder.path() / "mes tâches" / "l'opérateur 1.py";
    write_file(file.parent_path() / "helper.py",
               "\xEF\xBB\xBF"
               "def double(x):\n    return x.to('cuda:0') * 2\n");
    write_file(file,
               "# -*- coding: gbk -*-\r\n# \xD6\xD0\xCE\xC4\r\nimport torch, torch_npu\r\nfrom helper import "
               "double\r\n"
               "print('{\"result\": 1}')\r\nclass Model(torch.nn.Module):\r\n\tdef forward(self, "
               "x):\r\n\t\tprint(x.shape)\r\n"
               "\t\ttorch.npu.synchronize()\r\n\t\treturn double(x.npu()).cpu()\r\n"
               "def get_inputs():\r\n\treturn [torch.rand(3, 5, device='cuda').cuda()]\r\n"
               "if __name__ == \"__main__\":\r\n\traise SystemExit(9)\r\n");
    EXPECT_THAT(find_task_files(file.parent_path()), ElementsAre(file));
    const auto problem = lab().oracle.load(read_task(file), {.target = "cpu", .fit = Fit::Laptop});
    EXPECT_THAT(signature(problem.outputs), ElementsAre("result float32[3, 5]"));
    EXPECT_THAT(problem.warnings, IsEmpty());
    EXPECT_EQ(fault_of_draft(problem), "");
}

TEST(Tasks, MayHaveRandomAndNumPyScalars) {
    const auto problem = lab().load("import numpy, random\n" +
                                    task_text("x, a, b: x * a + b * self.c",
                                              "torch.rand(8), random.uniform(1, 2), 1 / numpy.sqrt(64)",
                                              "self.c = random.random()"));
    EXPECT_EQ(problem.scalars.at(1).literal, "0.125");
    EXPECT_EQ(fault_of_draft(problem), "");
}

TEST(Tasks, MayHaveLazyLayers) {
    const auto problem =
        lab().load(task_text("x: self.linear(x)", "torch.rand(4, 12)", "self.linear = nn.LazyLinear(5)"));
    EXPECT_EQ(problem.inputs.at(1).shape, (Shape{5, 12}));
    EXPECT_EQ(fault_of_draft(problem), "");
}

TEST(Tasks, MayHitAPoleByChance) {
    const auto problem = lab().load(task_text("x: x.log()", "torch.randint(4096, (4096,)) / 4096"));
    for (int draw = 0; draw < 8; ++draw) {
        EXPECT_EQ(std::ranges::count(lab().oracle.fresh_trials(problem, Oracle::Depth::Full).all(), true,
                                     &Trial::typical),
                  3);
    }
}

TEST(Tasks, MayHaveASmallOutputThatCancelsToZero) {
    const auto problem = lab().load(task_text("x: self.norm(x).mean((1, 2))", "torch.rand(48, 4, 250)",
                                              "self.norm = nn.GroupNorm(2, 4)"));
    EXPECT_EQ(fault_of_draft(problem), "");
}

TEST(Tasks, ThatCannotBeExportedCanStillBeVerified) {
    const auto problem = lab().load(task_text("x: x.roll(int(x.isnan().sum() * 0)) * 2", "torch.rand(8)"));
    EXPECT_FALSE(problem.graph);
    EXPECT_THAT(problem.warnings, ElementsAre(HasSubstr("cannot export")));
    EXPECT_EQ(
        lab().fault(
            problem,
            R"(extern "C" void run(float** in, float** out) { for (int i = 0; i < 8; ++i) out[0][i] = 2 * in[0][i]; })"),
        "");
}

TEST(Tasks, ThatAreBrokenGetOneLine) {
    EXPECT_EQ(complaint("import torch\n\ndef f(:\n"), "task.py:3: SyntaxError: invalid syntax");
    EXPECT_EQ(complaint("\nimport no_such_module\n"),
              "task.py:2: ModuleNotFoundError: No module named 'no_such_module'");
    EXPECT_EQ(complaint("import torch\n"), "task.py: it defines no class `Model`");
    EXPECT_THAT(complaint(task_text("x: x @ x", "torch.rand(2, 3)")),
                ::testing::StartsWith("task.py:11: RuntimeError: mat1 and mat2"));
    EXPECT_THAT(complaint(task_text("x, y: x", "torch.rand(2)")),
                AllOf(::testing::StartsWith("task.py"), HasSubstr("'y'")));
    EXPECT_THAT(complaint("import os\nos.abort()\n"), HasSubstr("crashed"));
    EXPECT_THAT(complaint(task_text("x: x", "torch.rand(2, dtype=torch.cfloat)")), HasSubstr("complex64"));
}

TEST(Tasks, SeeNoneOfTheUsersFiles) {
    const auto file = lab().folder.path() / "private";
    write_file(file, "private");
    EXPECT_THAT(complaint(fmt::format("raise ValueError(open('{}').read())", file.string())),
                AllOf(HasSubstr("Errno"), ::testing::Not(HasSubstr("ValueError"))));
}

const std::string kHuge = task_text("a, b: a @ b", "torch.rand(n, n), torch.rand(shape)") +
                          "n = 2048 * 64\nstride, kernel = 2, 11\nshape = (n, n)\n";

TEST(Fitting, LandsWithinAFactorOfFourAndSparesSmallSizes) {
    const auto problem = lab().load(kHuge, {.target = "cpu", .fit = Fit::Tiny});
    EXPECT_THAT(problem.flops, AllOf(::testing::Le(50e6), ::testing::Ge(12.5e6)));
    EXPECT_EQ(problem.describe_sizes(), "kernel=11, n=256 (written 131072), stride=2");
}

TEST(Fitting, ObeysOverridesAndRefusesWhatCannotBeHeld) {
    EXPECT_EQ(lab().load(kHuge, {.target = "cpu", .overrides = {{"n", 37}}}).outputs[0].shape,
              (Shape{37, 37}));
    EXPECT_THAT(complaint(kHuge, {.target = "cpu", .overrides = {{"m", 1}}}),
                HasSubstr("no size `m`; its sizes are: n, stride, kernel"));
    EXPECT_THAT(complaint(kHuge, {.target = "cpu", .fit = Fit::None}), HasSubstr("use --fit laptop"));
}

TEST(Fitting, SaysWhenItCannotMeasureATask) {
    const auto text =
        task_text("x: x * self.k", "torch.rand(n)", "self.k = torch.ones(1).item()") + "n = 8\n";
    EXPECT_THAT(lab().load(text).warnings, Contains(HasSubstr("not fitted")));
    EXPECT_THAT(complaint(text, {.target = "cpu", .overrides = {{"n", std::int64_t{1} << 40}}}),
                HasSubstr("allocate"));
}

TEST(Fitting, DoesNotMakeASoundTaskDegenerate) {
    // Plain halving would leave one feature in each group, and an output of zeros or of rounding noise.
    for (const auto* forward :
         {"x: F.group_norm(x, 1024)", "x: F.group_norm(x * 30, 1024, x.new_ones(features))"}) {
        const auto text =
            task_text(forward, "torch.rand(rows, features)") + "rows = 1000\nfeatures = 16384\n";
        const auto problem = lab().load(text, {.target = "cpu", .fit = Fit::Tiny});
        EXPECT_GT(problem.sizes.at("features"), 1024);
        EXPECT_LE(problem.bytes(), 4 << 20);
    }
}

TEST(Screening, FindsTasksThatAWrongKernelPasses) {
    const auto warning = [](const std::string& forward) {
        const auto problem = lab().load(
            task_text(forward, "torch.rand(16, 64)", "self.w = nn.Parameter(torch.randn(16, 64))"));
        return problem.degenerate ? problem.warnings.back() : "";
    };
    EXPECT_THAT(warning("x: x.clamp(max=0).clamp(0, 1)"), HasSubstr("zeros"));
    EXPECT_THAT(warning("x: x.softmax(1).sum(1)"), HasSubstr("a constant"));
    EXPECT_THAT(warning("x: x.relu() - (-x).relu()"), HasSubstr("a copy of the input"));
    EXPECT_THAT(warning("x: self.w + x * 0"), HasSubstr("another input's answer"));
    EXPECT_EQ(warning("x: x.relu()"), "");
    EXPECT_EQ(warning("x: x.logit() * self.w"), "") << "its signed and large inputs are all dropped";
    EXPECT_THAT(lab().load(task_text("x: x.relu()", "torch.rand(33, 257)")).paper_shortcuts,
                ElementsAre("a copy of the input"));
}

TEST(Screening, DropsInputsOutsideTheDomainAndSaysSo) {
    const auto problem = lab().load(task_text("x: x.sqrt()", "torch.rand(256)"));
    EXPECT_THAT(problem.warnings, Contains(HasSubstr("signed inputs are not checked")));
    EXPECT_EQ(fault_of_draft(problem), "");
}

}  // namespace
}  // namespace evokernel::testing
