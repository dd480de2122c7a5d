// What each pass makes of a small task, as the levels' printers show it.
#include <gmock/gmock.h>

#include <regex>

#include "core/backend/language/language.h"
#include "core/base/text.h"
#include "core/compiler/ir/check.h"
#include "core/compiler/loops/loops.h"
#include "tests/support/agreement.h"
#include "tests/support/cuda_shim.h"

namespace evokernel::testing {
namespace {

using compiler::Level;
using ::testing::HasSubstr;

compiler::Compiler compiler_of(const std::string& forward, const std::string& inputs,
                               const std::string& constructor = "pass", const std::string& target = "cpu",
                               bool eval = false) {
    const TaskSource task{"task", task_text(forward, inputs, constructor)};
    auto problem = lab().oracle.outline(task, {.target = "cpu", .fit = Fit::None, .eval = eval}, true);
    problem.target = target;
    auto hardware = find_target(target).hardware;
    if (target == "cpu") hardware = {.cores = 4, .vector_lanes = 8, .local_bytes = 1 << 20};
    return compiler_for(problem, hardware);
}

std::string shown(const compiler::Compiler& compiler, Level level, const std::string& steps = "") {
    return "\n" + compiler.text_of(level, {steps});
}

std::string refusal_of(const compiler::Compiler& compiler, const std::string& steps) {
    return message_of<compiler::Unsupported>([&] { compiler.outline_of({steps}); });
}

TEST(Passes, CarrySmallWholeNumbersInFloat32) {
    const auto compiler = compiler_of("n: (n.to(torch.int16) + 1).float(), n.long() * 1000003",
                                      "torch.ones(8, dtype=torch.int8)");
    EXPECT_EQ(shown(compiler, Level::Lowered), R"(
to_copy: for i0 < 8  # to_copy
    tmp_to_copy[i0] = in_n[i0]:int8
add: for i0 < 8  # add
    tmp_add[i0] = tmp_to_copy[i0] + 1
to_copy2: for i0 < 8  # to_copy2
    out_result0[i0] = tmp_add[i0]
to_copy3: for i0 < 8  # to_copy3
    tmp_to_copy3[i0] = in_n[i0]:int8
mul: for i0 < 8  # mul
    out_result1[i0]:int64 = int64(tmp_to_copy3[i0]) * 1000003:int64
)");
}

TEST(Passes, Inline) {
    const auto compiler =
        compiler_of("x: (lambda e: e / e.sum(1, True))((x + 1).exp())", "torch.randn(4, 8)");
    EXPECT_EQ(shown(compiler, Level::Lowered), R"(
add: for i0 < 32  # add
    tmp_add[i0] = in_x[i0] + 1
exp: for i0 < 32  # exp
    tmp_exp[i0] = exp(tmp_add[i0])
sum: for i0 < 4, sum j0 < 8  # sum
    tmp_sum[i0] = tmp_exp[i0 * 8 + j0]
div: for i0 < 4, i1 < 8  # div
    out_result[i0 * 8 + i1] = tmp_exp[i0 * 8 + i1] / tmp_sum[i0]
)");
    EXPECT_EQ(shown(compiler, Level::Stages, "inline *"), R"(
exp: for i0 < 32  # add, exp
    tmp_exp[i0] = exp(in_x[i0] + 1)
sum: for i0 < 4, sum j0 < 8  # sum
    tmp_sum[i0] = tmp_exp[i0 * 8 + j0]
div: for i0 < 4, i1 < 8  # div
    out_result[i0 * 8 + i1] = tmp_exp[i0 * 8 + i1] / tmp_sum[i0]
)");
    EXPECT_EQ(shown(compiler, Level::Stages, "inline add; inline exp into sum"), R"(
exp: for i0 < 32  # add, exp
    tmp_exp[i0] = exp(in_x[i0] + 1)
sum: for i0 < 4, sum j0 < 8  # add, exp, sum
    tmp_sum[i0] = exp(in_x[i0 * 8 + j0] + 1)
div: for i0 < 4, i1 < 8  # div
    out_result[i0 * 8 + i1] = tmp_exp[i0 * 8 + i1] / tmp_sum[i0]
)");
}

TEST(Passes, InlineACostlyStageWhoseReadersMeetAgain) {
    const auto compiler = compiler_of("x: (lambda e: e * e.sigmoid())(x.exp())", "torch.randn(32)");
    EXPECT_EQ(shown(compiler, Level::Stages, "inline *"), R"(
mul: for i0 < 32  # exp, sigmoid, mul
    v0 = exp(in_x[i0])
    out_result[i0] = v0 * (1 / (exp(v0 * -1) + 1))
)");
}

TEST(Passes, CopyOrInlinePadding) {
    const auto compiler = compiler_of("x: F.max_pool1d(x, 3, 1, 1)", "torch.randn(2, 8)");
    EXPECT_EQ(shown(compiler, Level::Lowered), R"(
padded: for i0 < 2, i1 < 10  # max_pool2d
    tmp_padded[i0 * 10 + i1] = in_x[i0 * 8 + i1 - 1] if 0 <= i1 - 1 < 8 else -inf
pooled: for i0 < 2, i1 < 8, max j0 < 3  # max_pool2d
    out_result[i0 * 8 + i1] = tmp_padded[i0 * 10 + i1 + j0]
)");
    EXPECT_EQ(shown(compiler, Level::Stages), R"(
padded_border: for i0 < 20  # max_pool2d
    tmp_padded[i0] = -inf
padded: for i0 < 2, i1 < 8  # max_pool2d
    tmp_padded[i0 * 10 + i1 + 1] = in_x[i0 * 8 + i1]
pooled: for i0 < 2, i1 < 8, max j0 < 3  # max_pool2d
    out_result[i0 * 8 + i1] = tmp_padded[i0 * 10 + i1 + j0]
)");
    EXPECT_EQ(shown(compiler, Level::Stages, "inline padded"), R"(
pooled: for i0 < 2, i1 < 8, max j0 < 3  # max_pool2d
    out_result[i0 * 8 + i1] = in_x[i0 * 8 + i1 + j0 - 1] if 0 <= i1 + j0 - 1 < 8 else -inf
)");
}

TEST(Passes, Factor) {
    const auto compiler = compiler_of("a, b: (a @ b).sum(1)", "torch.randn(40, 30), torch.randn(30, 20)");
    EXPECT_EQ(shown(compiler, Level::Lowered), R"(
product: for i0 < 40, i1 < 20, sum j0 < 30  # mm
    tmp_product[i0 * 20 + i1] = in_a[i0 * 30 + j0] * in_b[i1 + j0 * 20]
sum: for i0 < 40, sum j0 < 20  # sum
    out_result[i0] = tmp_product[i0 * 20 + j0]
)");
    EXPECT_EQ(shown(compiler, Level::Stages, "factor product"), R"(
product_sum: for i0 < 30, sum j0 < 20  # mm
    tmp_product_sum[i0] = in_b[i0 * 20 + j0]
product_sum_2: for i0 < 40, sum j0 < 30  # mm
    tmp_product_sum_2[i0] = in_a[i0 * 30 + j0] * tmp_product_sum[j0]
sum: for i0 < 40  # mm, sum
    out_result[i0] = tmp_product_sum_2[i0]
)");
}

TEST(Passes, FoldAndPrepare) {
    const auto compiler = compiler_of(
        "x: ((x @ self.w) * self.s.exp() + 1).relu()", "torch.randn(4, 8)",
        "self.w, self.s = nn.Parameter(torch.randn(8, 6)), nn.Parameter(torch.randn(6))", "cpu", true);
    EXPECT_EQ(shown(compiler, Level::Stages, "inline *; prepare *"), R"(
exp: for i0 < 6, prepared  # exp
    tmp_exp[i0] = exp(in_s[i0])
product: for i0 < 4, i1 < 6, sum j0 < 8  # mm
    tmp_product[i0 * 6 + i1] = in_x[i0 * 8 + j0] * in_w[i1 + j0 * 6]
relu: for i0 < 4, i1 < 6  # mul, add, relu
    out_result[i0 * 6 + i1] = max((tmp_product[i0 * 6 + i1] * tmp_exp[i1]) + 1, 0)
)");
    EXPECT_EQ(shown(compiler, Level::Stages, "inline *; fold product"), R"(
exp: for i0 < 6, prepared  # exp
    tmp_exp[i0] = exp(in_s[i0])
product_folded: for i0 < 8, i1 < 6, prepared  # mm
    tmp_product_folded[i0 * 6 + i1] = in_w[i0 * 6 + i1] * tmp_exp[i1]
product: for i0 < 4, i1 < 6, sum j0 < 8  # mm
    tmp_product[i0 * 6 + i1] = in_x[i0 * 8 + j0] * tmp_product_folded[i1 + j0 * 6]
relu: for i0 < 24  # mul, add, relu
    out_result[i0] = max(tmp_product[i0] + 1, 0)
)");
}

TEST(Passes, LeaveRoundingToAStore) {
    const auto compiler = compiler_of("x: x.exp().half()", "torch.randn(8)");
    EXPECT_EQ(shown(compiler, Level::Lowered), R"(
exp: for i0 < 8  # exp
    tmp_exp[i0] = exp(in_x[i0])
to_copy: for i0 < 8  # to_copy
    tmp_to_copy[i0] = tmp_exp[i0]
rounded: for i0 < 8  # to_copy
    out_result[i0]:float16 = float16(tmp_to_copy[i0])
)");
    EXPECT_EQ(shown(compiler, Level::Stages, "inline *"), R"(
rounded: for i0 < 8  # exp, to_copy
    out_result[i0]:float16 = exp(in_x[i0])
)");
}

TEST(Passes, Spread) {
    const auto compiler = compiler_of("x: x.sum()", "torch.randn(600)");
    EXPECT_EQ(shown(compiler, Level::Lowered), R"(
sum: sum j0 < 600  # sum
    out_result[0] = in_x[j0]
)");
    EXPECT_EQ(shown(compiler, Level::Stages, "spread sum 4"), R"(
sum_parts: for i0 < 4, sum j0 < 150  # sum
    tmp_sum_parts[i0] = in_x[i0 * 150 + j0]
sum: sum j0 < 4  # sum
    out_result[0] = tmp_sum_parts[j0]
)");
}

TEST(Passes, Slice) {
    const auto compiler = compiler_of("x: x.cumsum(1).cumprod(1)", "torch.randn(8, 16)");
    EXPECT_EQ(shown(compiler, Level::Nests), R"(
part cumsum
nest cumsum
    cumsum: for i0 < 8, running sum j0 < 16  # cumsum
        tmp_cumsum[i0 * 16 + j0] = in_x[i0 * 16 + j0]

part cumprod
nest cumprod
    cumprod: for i0 < 8, running product j0 < 16  # cumprod
        out_result[i0 * 16 + j0] = tmp_cumsum[i0 * 16 + j0]
)");
    EXPECT_EQ(shown(compiler, Level::Nests, "slice cumsum i0 2"), R"(
part cumsum
nest cumsum, slice0 < 4
    cumsum: for i0 < 2, running sum j0 < 16  # cumsum
        tmp_cumsum[i0 * 16 + j0] = in_x[i0 * 16 + j0 + slice0 * 32]
nest cumprod, slice0 < 4
    cumprod: for i0 < 2, running product j0 < 16  # cumprod
        out_result[i0 * 16 + j0 + slice0 * 32] = tmp_cumsum[i0 * 16 + j0]
)");
}

TEST(Passes, FuseAndCutIntoParts) {
    const auto compiler = compiler_of("x: (x - x.amax(1, True)).cumsum(0)", "torch.randn(64, 8)");
    EXPECT_EQ(shown(compiler, Level::Nests), R"(
part amax
nest amax
    amax: for i0 < 64, max j0 < 8  # amax
        tmp_amax[i0] = in_x[i0 * 8 + j0]

part sub
nest sub
    sub: for i0 < 64, i1 < 8  # sub
        tmp_sub[i0 * 8 + i1] = in_x[i0 * 8 + i1] - tmp_amax[i0]

part cumsum
nest cumsum
    cumsum: for i0 < 8, running sum j0 < 64  # cumsum
        out_result[i0 + j0 * 8] = tmp_sub[i0 + j0 * 8]
)");
    EXPECT_EQ(shown(compiler, Level::Nests, "fuse amax, sub"), R"(
part amax
nest amax
    amax: for i0 < 64, max j0 < 8  # amax
        tmp_amax[i0] = in_x[i0 * 8 + j0]
    sub: for i0 < 64, j0 < 8  # sub
        tmp_sub[i0 * 8 + j0] = in_x[i0 * 8 + j0] - tmp_amax[i0]

part cumsum
nest cumsum
    cumsum: for i0 < 8, running sum j0 < 64  # cumsum
        out_result[i0 + j0 * 8] = tmp_sub[i0 + j0 * 8]
)");
}

TEST(Passes, KeepABuffersOldValueWhileItIsWanted) {
    const auto compiler = compiler_of("x: (self.state.copy_(self.state.flip(0) + x), x * 2)[1]",
                                      "torch.randn(8)", "self.register_buffer('state', torch.zeros(8))");
    EXPECT_EQ(shown(compiler, Level::Stages, "inline *"), R"(
copy: for i0 < 8  # add, copy
    out_state[i0] = in_state[i0 * -1 + 7] + in_x[i0]
mul: for i0 < 8  # mul
    out_result[i0] = in_x[i0] * 2
)");
    EXPECT_EQ(shown(compiler, Level::Nests, "inline *"), R"(
part copy
nest copy
    copy: for i0 < 8  # add, copy
        tmp_new_state[i0] = in_state[i0 * -1 + 7] + in_x[i0]
nest mul
    mul: for i0 < 8  # mul
        out_result[i0] = in_x[i0] * 2
nest state
    state: for i0 < 8  # add, copy
        out_state[i0] = tmp_new_state[i0]
)");
}

TEST(Passes, StreamAndMakeLoops) {
    const auto compiler = compiler_of("x: x.log_softmax(1)", "torch.randn(4, 100)", "pass", "ascend-emu");
    const std::string fused =
        "fuse largest, total, log_total, log_softmax; vectorise *; bind *; tile * i0 terms; split * i0 2; "
        "split * terms 32";
    EXPECT_EQ(shown(compiler, Level::Nests, fused), R"(
part log_softmax
nest largest
    largest: for i0 < 4, max j0 < 100  # log_softmax
        tmp_largest[i0] = in_x[i0 * 100 + j0]
    total: for i0 < 4, sum j0 < 100  # log_softmax
        tmp_total[i0] = exp(in_x[i0 * 100 + j0] - tmp_largest[i0])
    log_total: for i0 < 4  # log_softmax
        tmp_log_total[i0] = log(tmp_total[i0])
    log_softmax: for i0 < 4, j0 < 100  # log_softmax
        out_result[i0 * 100 + j0] = (in_x[i0 * 100 + j0] - tmp_largest[i0]) - tmp_log_total[i0]
)");
    EXPECT_EQ(shown(compiler, Level::Loops, fused), R"(
part log_softmax
nest largest
    for i0 < 4 by 2, shared
        start largest
        for j0 < 100 by 32
            tile of largest
        finish largest
        start total
        for j0 < 100 by 32
            tile of total
        finish total
        tile of log_total
        for j0 < 100 by 32
            tile of log_softmax
)");
    EXPECT_EQ(shown(compiler, Level::Nests, fused + "; stream largest, total 32"), R"(
part log_softmax
nest largest, piece_start < 100 by 32
    largest_so_far: for i0 < 4  # log_softmax
        tmp_largest_so_far[i0] = -inf
    largest_base_so_far: for i0 < 4  # log_softmax
        tmp_largest_base_so_far[i0] = -3.4028235e+38
    total_so_far: for i0 < 4  # log_softmax
        tmp_total_so_far[i0] = 0
        largest: for i0 < 4, max j0 < piece_length  # log_softmax
            tmp_largest_piece[i0] = in_x[i0 * 100 + j0 + piece_start]
        largest_now: for i0 < 4  # log_softmax
            tmp_largest_now[i0] = max(tmp_largest_so_far[i0], tmp_largest_piece[i0])
        largest_base_now: for i0 < 4  # log_softmax
            tmp_largest_base_now[i0] = max(tmp_largest_now[i0], -3.4028235e+38)
        largest_rescale: for i0 < 4  # log_softmax
            tmp_largest_rescale[i0] = min(exp(tmp_largest_base_so_far[i0] - tmp_largest_base_now[i0]), 3.4028235e+38)
        total: for i0 < 4, sum j0 < piece_length  # log_softmax
            tmp_total_piece[i0] = exp(in_x[i0 * 100 + j0 + piece_start] - tmp_largest_base_now[i0])
        total_now: for i0 < 4  # log_softmax
            tmp_total_now[i0] = (tmp_total_so_far[i0] * tmp_largest_rescale[i0]) + tmp_total_piece[i0]
        largest_next: for i0 < 4  # log_softmax
            tmp_largest_next[i0] = tmp_largest_now[i0]
        largest_base_next: for i0 < 4  # log_softmax
            tmp_largest_base_next[i0] = tmp_largest_base_now[i0]
        total_next: for i0 < 4  # log_softmax
            tmp_total_next[i0] = tmp_total_now[i0]
    largest_whole: for i0 < 4  # log_softmax
        tmp_largest[i0] = tmp_largest_so_far[i0]
    total_whole: for i0 < 4  # log_softmax
        v0 = tmp_largest[i0]
        tmp_total[i0] = tmp_total_so_far[i0] + (v0 - v0)
    log_total: for i0 < 4  # log_softmax
        tmp_log_total[i0] = log(tmp_total[i0])
    log_softmax: for i0 < 4, j0 < 100  # log_softmax
        out_result[i0 * 100 + j0] = (in_x[i0 * 100 + j0] - tmp_largest[i0]) - tmp_log_total[i0]
)");
    EXPECT_EQ(shown(compiler, Level::Loops, fused + "; stream largest, total 32; keep largest"), R"(
part log_softmax
nest largest
    for i0 < 4 by 2, shared
        tile of largest_so_far, largest_base_so_far, total_so_far
        for piece_start < 100 by 32
            tile of largest, largest_now, largest_base_now, largest_rescale, total, total_now
            carry largest_next
            carry largest_base_next
            carry total_next
        tile of largest_whole, total_whole, log_total
        for j0 < 100 by 32
            tile of log_softmax
)");
}

TEST(Passes, PackMatricesForTheCube) {
    const auto compiler = compiler_of("x, w: F.conv1d(x, w, stride=2)",
                                      "torch.randn(1, 8, 65), torch.randn(16, 8, 3)", "pass", "ascend-emu");
    EXPECT_EQ(shown(compiler, Level::Nests), R"(
part convolution
nest convolution
    convolution: for i0 < 16, i1 < 32, sum j0 < 8, j1 < 3  # convolution
        out_result[i0 * 32 + i1] = in_x[i1 * 2 + j0 * 65 + j1] * in_w[i0 * 24 + j0 * 3 + j1]
)");
    EXPECT_EQ(shown(compiler, Level::Nests, "tensorise convolution"), R"(
part convolution
nest convolution_right
    convolution_right: for i0 < 8, i1 < 3, i2 < 32  # convolution
        tmp_convolution_right[i0 * 96 + i1 * 32 + i2] = in_x[i0 * 65 + i1 + i2 * 2]
nest convolution
    convolution: for i0 < 16, i1 < 32, sum j0 < 24  # convolution
        out_result[i0 * 32 + i1] = in_w[i0 * 24 + j0] * tmp_convolution_right[i1 + j0 * 32]
)");
}

TEST(Passes, LetAScatterAddInAnyOrder) {
    const auto compiler = compiler_of("x, i: x.index_add(0, i, x[:3])",
                                      "torch.randn(5, 8), torch.randint(5, (3,))", "pass", "cuda");
    EXPECT_EQ(shown(compiler, Level::Nests), R"(
part index_put
nest index_put
    index_put: for i0 < 40  # index_put
        out_result[i0] = in_x[i0]
nest index_put_2
    index_put_2: for i0 < 8, in turn j0 < 3  # index_put
        out_result[i0 + in_i[j0]:int64 * 8] = out_result[i0 + in_i[j0]:int64 * 8] + in_x[i0 + j0 * 8]
)");
    EXPECT_EQ(shown(compiler, Level::Nests, "atomic *"), R"(
part index_put
nest index_put
    index_put: for i0 < 40  # index_put
        out_result[i0] = in_x[i0]
nest index_put_2
    index_put_2: for i0 < 3, i1 < 8  # index_put
        out_result[i1 + in_i[i0]:int64 * 8] = in_x[i0 * 8 + i1]
)");
}

TEST(Passes, PutABodyInThePlaceOfAPart) {
    const auto compiler = compiler_of("x: x.exp().softmax(1).cumsum(1)", "torch.randn(4, 8)");
    const auto schedule = compiler.with_body({}, {.part = "softmax"});
    EXPECT_EQ("\n" + compiler.text_of(Level::Stages, {"inline *", schedule.bodies}), R"(
exp: for i0 < 32  # exp
    tmp_exp[i0] = exp(in_x[i0])
body_of_softmax: a body, which makes tmp_softmax of tmp_exp
cumsum: for i0 < 4, running sum j0 < 8  # cumsum
    out_result[i0 * 8 + j0] = tmp_softmax[i0 * 8 + j0]
)");
}

TEST(Checkers, FindWhatAPassCouldBreak) {
    using namespace compiler;
    Program program;
    program.buffers.push_back({.name = "in_x", .elements = 8, .storage = Storage::Input});
    program.buffers.push_back({.name = "out_y", .elements = 2, .storage = Storage::Output});
    const compiler::Stage sum{.extents = {2, 4},
                              .kept = 1,
                              .value = Expr(Access{1, 0, {4, 1}}),
                              .store = {2, 0, {1, 0}},
                              .name = "sum",
                              .operators = {0}};
    const auto fault_with = [&](const Expr& value) {
        program.stages = {sum};
        program.stages.front().value = value;
        return fault_in(program).value_or("");
    };
    EXPECT_EQ(fault_with(sum.value), "");
    EXPECT_EQ(fault_with(Expr(Access{1, 1, {4, 1}})), "`sum` reaches outside in_x");
    EXPECT_EQ(fault_with(Expr(Access{1, 0, {4}})), "`sum` has the wrong number of strides in in_x");
    EXPECT_EQ(fault_with(Expr(sum.store)), "`sum` reads out_y before it is written");

    compiler::Plan plan{program, {{{4}, {sum}}}};
    EXPECT_EQ(fault_in(plan), "`sum` does not start with its nest's rows");
    auto& nest = plan.nests.front();
    nest.rows = {2};
    const auto tiling = by_elements(nest, "");
    auto loops = loops_of(plan, nest, tiling);
    EXPECT_EQ(fault_in(nest, tiling, loops), std::nullopt);
    loops.body[1].loop.extent = 3;
    EXPECT_THAT(fault_in(nest, tiling, loops).value_or(""),
                HasSubstr("the loop over j0 has the wrong length"));
    loops.body[1] = Statement(loops.body[1].body.front());
    EXPECT_THAT(fault_in(nest, tiling, loops).value_or(""), HasSubstr("do not cover each of its axes"));
}

TEST(Steps, SayWhyTheyCannotApply) {
    const auto compiler = compiler_of("x, w: (x @ w).softmax(1)",
                                      "torch.randn(64, 32), torch.randn(32, 5000)", "pass", "ascend-emu");
    for (const auto& [steps, reason] : std::map<std::string, std::string>{
             {"\nvectorise totl", "line 2, `vectorise totl`: there is no `totl`. The nearest is `total`"},
             {"part sofmax\nbind *", "there is no part `sofmax`. The nearest is `softmax`"},
             {"inline total", "it is not pointwise"},
             {"inline weights; bind weights", "`weights` is inlined in `total`"},
             {"fuse product, largest", "it reads more of the nest than its own row"},
             {"fuse *; stream largest, total", "Add `inline weights`"},
             {"vectorise *; split total i1 4", "its nest has no axis i1"},
             {"vectorise *; tile total i0 terms; split total terms 100",
              "It can have `split total terms 104`"},
             {"bind scale", "it needs `vectorise` first"},
             {"tensorise total", "does not start with a product"},
             {"prefetch total", "on this target, its nest has no use for that"},
             {"prepare product", "that needs weights, and --eval"},
             {"spread total 7", "7 is not a proper factor of its 5000 terms"},
             {"skip total", "it needs `stream` first"}})
        EXPECT_THAT(refusal_of(compiler, steps), HasSubstr(reason)) << steps;
    EXPECT_THAT(compiler.outline_of({"factor *"}).idle, ::testing::SizeIs(1));
    EXPECT_EQ(compiler.adapted({"inline total, weights; spread total 7; vectorise *"}).text,
              "inline weights\nvectorise *\n");
}

TEST(Steps, HaveProposalsThatApply) {
    for (const auto* target : {"cpu", "ascend-emu", "cuda"}) {
        const auto compiler = compiler_of("x, w: (x @ w).softmax(1).sum(0)",
                                          "torch.randn(640, 320), torch.randn(320, 500)", "pass", target);
        const auto spelled_out = compiler.outline_of(tuned_schedule(), true).steps;
        std::size_t proposals = 0;
        const std::regex proposed(R"( *(\w+ \w+) .*  # or ([^,\n]*))");
        for (std::sregex_iterator each(spelled_out.begin(), spelled_out.end(), proposed);
             each != std::sregex_iterator(); ++each, ++proposals) {
            const auto step = fmt::format("{} {}", (*each)[1].str(), (*each)[2].str());
            EXPECT_THAT(compiler.outline_of(tuned_schedule(step)).steps, HasSubstr(step + "\n")) << target;
        }
        EXPECT_GE(proposals, 3) << target;
        EXPECT_EQ(without_banner(compiler.source_for({spelled_out})),
                  without_banner(compiler.source_for(tuned_schedule())));
    }
}

TEST(Steps, UnderAPartLeaveTheOthersAlone) {
    const auto compiler = compiler_of("x, y: x.softmax(1), x.cumsum(0), y.softmax(1)",
                                      "torch.randn(64, 80), torch.randn(64, 80)");
    const auto before = compiler.outline_of(tuned_schedule()).parts;
    const auto after = compiler.outline_of(tuned_schedule("part softmax2\nunroll * 4")).parts;
    ASSERT_EQ(after.size(), 3);
    EXPECT_EQ(after[0], before[0]);
    EXPECT_THAT(after[2].steps, ::testing::Contains("unroll largest2 4"));
    EXPECT_EQ(after[0].key, after[2].key);
    EXPECT_NE(after[0].key, after[1].key);
}

TEST(GeneratedConstants, CanEachBeChangedAlone) {
    const auto task = task_text("x, w: (x @ w).log_softmax(1), x.sum(0), x.T.contiguous()",
                                "torch.randn(150, 72), torch.randn(72, 100)");
    const std::regex constant(
        R"(\b(kLines|kWidth|kRows|kColumns|kDepth|kCores|kTeam|k\w+Piece) = (\d+)(?=[,;]))");
    for (const std::string target : {"cpu", "ascend-emu", "cuda"}) {
        const auto problem = lab().load(task, {.target = target == "cuda" ? "cpu" : target});
        const auto source =
            compiler_on(target, problem)
                .source_for(tuned_schedule("stream * 32; split * rows 64; split * columns 64"))
                .text();
        // Each is halved or doubled in every nest at once, as far as the kernel's own assertions allow.
        std::string edited;
        auto rest = source.begin();
        const auto end = source.begin() + static_cast<std::ptrdiff_t>(source.find("//// RUN"));
        for (std::sregex_iterator each(source.begin(), end, constant); each != std::sregex_iterator();
             rest = (*each++)[0].second) {
            const auto name = (*each)[1].str();
            const auto value = std::stol((*each)[2]);
            const bool doubles = value % 32 != 0 && name != "kCores" && name != "kTeam" &&
                                 !(target == "cuda" && name == "kWidth");
            edited += fmt::format("{}{} = {}", std::string(rest, (*each)[0].first), name,
                                  doubles ? 2 * value : std::max(value / 2, 1L));
        }
        edited.append(rest, source.end());
        ASSERT_NE(edited, source);
        EXPECT_EQ(lab().fault(problem, target == "cuda" ? on_cuda_shim(edited) : edited), "") << target;
    }
}

}  // namespace
}  // namespace evokernel::testing
