#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/backend/task_header.h"
#include "core/domain/varying.h"
#include "core/generate/builtin.h"
#include "core/pool/verifiers.h"
#include "core/task/task_files.h"

namespace evokernel::cli {
namespace {

Json tensors_json(const std::vector<TensorSpec>& tensors) {
    auto list = Json::array();
    for (const auto& tensor : tensors) list.push_back(encode(tensor));
    return list;
}

void print_problem(const Problem& problem, const std::vector<std::string>& operators) {
    print_line(fmt::format("{}\nSizes: {}\n{}, {:.4g} MFLOP\nOperators: {}\n", problem.label(),
                           problem.describe_sizes(), format_bytes(problem.bytes()), problem.flops / 1e6,
                           operators.empty() ? "none" : join(operators, ", ")));
    std::vector<std::vector<std::string>> rows{{"Slot", "Name", "Type", "Shape", "Role"}};
    const auto add_rows = [&](std::string_view side, const std::vector<TensorSpec>& tensors) {
        for (const auto& tensor : tensors) {
            rows.push_back({fmt::format("{}[{}]", side, &tensor - tensors.data()), tensor.name,
                            std::string(name_of(tensor.dtype)), format_extents(tensor),
                            std::string(name_of(tensor.role))});
        }
    };
    add_rows("in", problem.inputs);
    add_rows("out", problem.outputs);
    print_table(rows);
    for (const auto& scalar : problem.scalars)
        print_line(fmt::format("Constant: {} = {}", scalar.name, scalar.literal));
    for (const auto& warning : problem.warnings) print_line("Warning: " + warning);
    if (!problem.paper_shortcuts.empty())
        print_line("Note: under --check paper, these would pass: " + join(problem.paper_shortcuts, "; "));
}

ExitStatus inspect(const Arguments& arguments) {
    const auto file = arguments.task_file();
    const Workspace workspace(arguments.engine.workspace, Workspace::Access::Read);
    const Progress progress;
    progress.set_activity("Loading the task with PyTorch");
    const auto options = arguments.options_for(arguments.target_or(workspace.settings().target));
    auto problem = Verifiers({arguments.engine.allow_no_sandbox}, arguments.stop)
                       .load(read_task(file, options.passed), options);
    progress.set_activity("");

    const auto operators = problem.graph ? problem.graph->operators() : std::vector<std::string>{};
    const auto draft = BuiltinGenerator().generate({.problem = problem});
    if (!draft && problem.graph) problem.warnings.push_back(draft.error());
    if (!arguments.json) {
        print_problem(problem, operators);
        return ExitStatus::Done;
    }
    print_json({{"task", problem.task.name},
                {"target", problem.target},
                {"sizes", problem.sizes},
                {"varying", varying_json(problem)},
                {"written_sizes", problem.written_sizes},
                {"inputs", tensors_json(problem.inputs)},
                {"outputs", tensors_json(problem.outputs)},
                {"operators", operators},
                {"bytes", problem.bytes()},
                {"flops", problem.flops},
                {"degenerate", problem.degenerate},
                {"paper_shortcuts", problem.paper_shortcuts},
                {"warnings", problem.warnings},
                {"header", task_header(problem)}});
    return ExitStatus::Done;
}

}  // namespace

void declare_inspect(Command& program) {
    program.add("inspect", "Show a task's signature, operators, sizes and warnings", inspect)
        .task()
        .problem_flags();
}

}  // namespace evokernel::cli
