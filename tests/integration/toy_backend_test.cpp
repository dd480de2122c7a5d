// A whole backend in one file, which shows that a target needs nothing outside its own folder.
#include <gmock/gmock.h>

#include "core/backend/language/language.h"
#include "core/compiler/print/elements.h"
#include "core/service/engine.h"
#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

/// Plain loops over float32.
compiler::NestCode print_toy(const compiler::NestJob& job, compiler::Helpers& helpers) {
    compiler::NestCode code;
    const auto load = [&](const compiler::Access& access) {
        return element(job.nest, access, [&](compiler::BufferId id, const std::string& address) {
            code.arguments.insert(id);
            return fmt::format("{}[{}]", job.plan.buffers[id].name, address);
        });
    };
    const auto store = [&](const compiler::Access& access, const std::string& value) {
        code.call.line("{} = {};", load(access), value);
    };
    compiler::Arithmetic arithmetic(helpers, false);
    for (const auto& loop : job.loops.shared) code.call.open_loop(loop.index, loop.extent.text());
    print_elements(job, compiler::Maths::Builtins, {load, store}, arithmetic, code.call);
    code.call.close_blocks(job.loops.shared.size());
    return code;
}

compiler::Dialect toy_dialect() {
    using namespace compiler;
    return {
        .tilings = [](const Site& site, const Tiling&,
                      bool) { return std::vector{by_elements(site.nest, "it is a toy")}; },
        .print = print_toy,
        .need_basics = [](const compiler::Plan&, bool, Helpers& helpers) { helpers.need("cpu/basics.h"); },
        .pointee = [](const Buffer&, bool) { return std::string("float"); }};
}

TEST(ToyBackend, IsDraftedForVerifiedAndRecorded) {
    add_target({.name = "toy",
                .extension = ".toy",
                .hardware = {.name = "an abacus"},
                .compile_flags = {"-std=c++20", "-O1"},
                .slowest_flops = 1e6,
                .headers = {"cstddef", "cstdint", "utility"},
                .symbols = {"exp", "expf", "mem*", "__stack_chk_fail", "__cxa_finalize", "_ITM_*",
                            "__gmon_start__"}});
    add_language(
        {.extension = ".toy", .name = "Toy", .dialect = std::make_shared<compiler::Dialect>(toy_dialect())});

    const auto folder = scratch_folder();
    write_file(folder.path() / "task.py", task_text("x: (x * 2).softmax(-1)", "torch.randn(4, 16)"));
    Engine engine({.workspace = folder.path() / "workspace"}, [](const Event&) {}, {});
    const auto problem = engine.load(folder.path() / "task.py", {.target = "toy"}).problem.id;
    const auto draft =
        engine.carry_out(problem, engine.search().plan({problem, engine.records().memory().now()}).value());
    ASSERT_TRUE(draft.verdict.feasible()) << draft.verdict.feedback() << draft.candidate.source.text();
    EXPECT_EQ(draft.verdict.latency->device, "an abacus");

    const auto verdict_on = [&](const std::string& text) {
        return engine.verify_edit(problem, {NativeFile{text}}, draft.commit, "An edit").verdict;
    };
    const auto& text = draft.candidate.source.text();
    EXPECT_THAT(verdict_on(replace_all(text, "__builtin_exp", "")).feedback(),
                ::testing::HasSubstr("numeric"));
    EXPECT_THAT(verdict_on("#include <cmath>\n" + text).anti_hack.message,
                ::testing::HasSubstr("kernel.toy:1"));
    EXPECT_EQ(engine.records().problem(problem).attempts.size(), 3);
}

}  // namespace
}  // namespace evokernel::testing
