// A whole backend in one file, which shows that a target needs nothing outside its own folder.
#include <gmock/gmock.h>

#include "core/backend/language/language.h"
#include "core/compiler/emit/exact.h"
#include "core/compiler/emit/workspace.h"
#include "core/service/engine.h"
#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

/// Plain loops over float32.
std::string emit_toy(const compiler::Plan& plan, const compiler::Knobs& /*knobs*/,
                     const Hardware& /*hardware*/) {
    using namespace compiler;
    std::set<BufferId> buffers;
    for (const auto& nest : plan.nests) {
        for (const auto& access : nest.steps.front().accesses()) buffers.insert(access.buffer);
        buffers.insert(nest.steps.front().store.buffer);
    }
    const WorkspaceLayout workspace(plan, buffers);
    const auto subscript = [&](BufferId id, const std::string& address) {
        const auto& buffer = plan.buffers[id];
        if (buffer.storage == Storage::Temporary)
            return fmt::format("static_cast<float*>(workspace)[{} + {}]", workspace.offsets.at(id) / 4,
                               address);
        return fmt::format("static_cast<float*>({}[{}])[{}]", buffer.storage == Storage::Input ? "in" : "out",
                           buffer.position, address);
    };
    Code code;
    Arithmetic helpers(false);
    open_run(code, plan, workspace.shared_bytes, false);
    for (const auto& nest : plan.nests) {
        code.open("if (true)");
        for (std::size_t axis = 0; axis < nest.rows.size(); ++axis)
            code.open_loop(index_name(nest, axis), nest.rows[axis]);
        const auto load = [&](const Access& access) { return element(nest, access, subscript); };
        const auto store = [&](const Access& access, const std::string& value) {
            code.line("{} = {};", load(access), value);
        };
        write_exact_row(code, nest, Maths::Builtins, {load, store}, helpers);
        code.close_blocks(nest.rows.size() + 1);
    }
    code.close();
    return "#include \"task.h\"\n" + helpers.helpers() + code.text();
}

TEST(ToyBackend, IsDraftedForVerifiedAndRecorded) {
    add_target({.name = "toy",
                .extension = ".toy",
                .hardware = {.name = "an abacus"},
                .compile_flags = {"-std=c++20", "-O1"},
                .slowest_flops = 1e6,
                .headers = {"task.h"},
                .symbols = {"exp", "expf", "mem*", "__stack_chk_fail", "__cxa_finalize", "_ITM_*",
                            "__gmon_start__"}});
    add_language({.extension = ".toy", .name = "Toy", .dialect = {.emit = emit_toy}});

    const auto folder = scratch_folder();
    write_file(folder.path() / "task.py", task_text("x: (x * 2).softmax(-1)", "torch.randn(4, 16)"));
    Engine engine({.workspace = folder.path() / "workspace"}, [](const Event&) {}, {});
    const auto problem = engine.load(folder.path() / "task.py", {.target = "toy"}).problem.id;
    const auto draft = engine.carry_out(problem, engine.plan(problem).value());
    ASSERT_TRUE(draft.verdict.feasible()) << draft.verdict.feedback() << draft.candidate.source.text();
    EXPECT_EQ(draft.verdict.latency->device, "an abacus");

    const auto verdict_on = [&](const std::string& text) {
        return engine.verify_edit(problem, NativeFile{text}, draft.commit, "An edit").verdict;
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
