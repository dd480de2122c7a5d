#include "core/generate/terms.h"

#include <fmt/ranges.h>

#include "core/backend/language/language.h"
#include "core/backend/task_header.h"
#include "core/base/mapped.h"
#include "core/compiler/schedule/step.h"
#include "core/domain/shrinking.h"
#include "core/generate/templates.h"

namespace evokernel {
namespace {

constexpr std::size_t kTracedBytes = 3000;

constexpr std::string_view kCommonSteps =
    "layout inline factor spread fuse stream tensorise vectorise tile split reorder bind keep skip";

/// The numbers that the task computes with, in place of the files and variables that they may have come from.
std::string traced_numbers(const Graph& graph) {
    std::string calls;
    for (const auto& node : graph.nodes) {
        std::vector<std::string> numbers;
        for (const auto& [name, operand] : node.operands) {
            if (!operand.numbers.empty())
                numbers.push_back(fmt::format("{}={}", name, fmt::join(operand.numbers, " ")));
        }
        calls += fmt::format("{}({})\n", node.op, join(numbers, ", "));
    }
    return "\n\nIt reads files or variables that are not shown. With them, it calls these operators with "
           "these numbers:\n\n" +
           fenced(abridge(calls, kTracedBytes), "");
}

std::string python_of(const Problem& problem) {
    auto text = fenced(problem.runnable.text, "python");
    for (const auto& [path, module] : problem.runnable.modules)
        text += fmt::format("\n\n`{}`:\n\n{}", path, fenced(module, "python"));
    if (problem.graph && !(problem.task.files.empty() && problem.task.variables.empty()))
        text += traced_numbers(*problem.graph);
    return text;
}

bool depends_on_mode(const Problem& problem) {
    const auto text = python_of(problem);
    return std::ranges::any_of(std::array{"BatchNorm", "batch_norm", "ropout"},
                               [&](auto word) { return contains(text, word); });
}

/// Beside the compiler's kernel it is seldom needed, so each tensor gets one line.
std::string header_of(const Problem& problem, const Ways& ways) {
    auto header = task_header(problem);
    if (!ways.bodies) return header;
    std::string text = "// Every member is static constexpr.";
    for (const auto line : split(std::string_view(header).substr(header.find("namespace task")), '\n')) {
        const auto code =
            replace_all(std::string(trim(line.substr(0, line.find("//")))), "static constexpr ", "");
        if (!code.empty()) text += (line.starts_with(' ') || line == "};" ? " " : "\n") + code;
    }
    return text;
}

std::string contract(const Context& context, const Ways& ways) {
    const auto& target = find_target(context.problem.target);
    const auto hardware = hardware_for(context.problem);
    const auto& language = language_of(target);
    const auto check = fill_template("check", {{"paper", yes_if(context.check.check == Check::Paper)},
                                               {"tolerance", fmt::format("{}", context.check.tolerance)}});
    return fill_template(
        ways.as_project && language.projects ? language.projects->contract : language.contract,
        {{"device", hardware.name},
         {"architecture", hardware.architecture},
         {"cores", std::to_string(hardware.cores)},
         {"vector_bits", std::to_string(hardware.vector_lanes * 32)},
         {"local_bytes", std::to_string(hardware.local_bytes)},
         {"headers", join(target.headers, " ")},
         {"check", check},
         {"example", yes_if(!ways.bodies)}});
}

/// What follows the contract where sizes vary, where weights may be prepared, or where the kernel is the
/// user's own.
std::string further_terms(const Context& context, bool as_project) {
    const std::string is_project = as_project ? "yes" : "";
    const auto ranges = mapped(context.problem.varying, [](const VaryingSize& size) {
        return fmt::format("- `{}` is any whole number from {} to {}. The listed values are {}.", size.name,
                           size.values.front(), size.values.back(), format_shape(size.values));
    });
    std::string text;
    if (!ranges.empty())
        text += "\n\n" + fill_template("sizes", {{"ranges", join(ranges, "\n")}, {"is_project", is_project}});
    const bool has_weights =
        std::ranges::count(context.problem.inputs, TensorRole::Weight, &TensorSpec::role) > 0;
    if (context.problem.eval && has_weights && !as_project) text += "\n\n" + fill_template("prepare", {});
    if (const auto* own = own_kernel(context, as_project)) {
        const bool repairs = context.start == nullptr && !own->verdict.feasible();
        text += "\n\n" +
                fill_template("imported", {{"is_project", is_project}, {"repairs", repairs ? "yes" : ""}});
    }
    return text;
}

}  // namespace

std::string system_text(const Context& context, const Ways& ways) {
    const bool learns = context.method.works_by_parts();
    const TemplateValues values{
        {"steps", yes_if(ways.steps)},   {"bodies", yes_if(ways.bodies)},
        {"source", yes_if(ways.source)}, {"is_project", yes_if(ways.as_project)},
        {"learns", yes_if(learns)},      {"shrunken", yes_if(was_shrunk(context.problem))}};
    std::vector sections{fill_template("system", {})};
    if (ways.source) sections.push_back(contract(context, ways));
    if (ways.steps) {
        TemplateValues words{{"device", hardware_for(context.problem).name}};
        for (const auto& word : compiler::all_words()) words[std::string(word.name)];
        for (const auto& word : steps_for(context.problem)) words[word] = "yes";
        sections.push_back(fill_template("steps", words));
    }
    sections.push_back(fill_template("answer", values));
    if (ways.tool_calls > 0) {
        const auto line = [](const ToolSpec& tool) {
            return fmt::format("- `TOOL {}{}`: {}", tool.name,
                               tool.parameter == "answer" ? "" : " <" + tool.parameter + ">",
                               tool.description);
        };
        sections.push_back(fill_template(
            "tools", {{"tool_calls", std::to_string(ways.tool_calls)},
                      {"in_text", ways.has_own_calls ? "" : join(mapped(model_tools(), line), "\n")}}));
    }
    return join(sections, "\n\n");
}

std::string task_text(const Context& context, const Ways& ways) {
    const auto& problem = context.problem;
    const auto buffers = std::ranges::count(problem.outputs, TensorRole::ChangedBuffer, &TensorSpec::role);
    const bool has_header = ways.source && !ways.as_project;
    const bool is_shrunken = ways.source && context.check.check == Check::Strict && was_shrunk(problem);
    const auto text =
        fill_template("task", {{"python", python_of(problem)},
                               {"dtype", problem.dtype ? std::string(name_of(*problem.dtype)) : ""},
                               {"evaluation", yes_if(problem.eval)},
                               {"training", yes_if(!problem.eval && depends_on_mode(problem))},
                               {"task_header", has_header ? fenced(header_of(problem, ways), "cpp") : ""},
                               {"varying", yes_if(!problem.varying.empty())},
                               {"shrunken", is_shrunken ? problem.describe_sizes() : ""},
                               {"is_project", yes_if(ways.as_project)},
                               {"changes_buffers", yes_if(ways.source && buffers > 0)}});
    return ways.source ? text + further_terms(context, ways.as_project) : text;
}

const Attempt* own_kernel(const Context& context, bool as_project) {
    const auto* imported = latest_import(context.history);
    return imported != nullptr && (imported->candidate.source.project() != nullptr) == as_project ? imported
                                                                                                  : nullptr;
}

std::vector<ToolSpec> model_tools() {
    return {{"try_kernel",
             "Checks and times an answer, and records nothing. Gives the verdict, the first wrong part, the "
             "profile, and whatever the kernel printed.",
             "answer"},
            {"compile", "Only builds an answer. For steps, it gives the parts and every choice spelled out.",
             "answer"},
            {"look_up", "The reference for API names or a question, and whether each name can be used here.",
             "query"},
            {"read",
             "An item by its id, a kernel (`#N`, `try N`), or a piece of the start point (`part NAME`, "
             "`helper NAME`, `stages`, `loops`), or of another kernel (`try 2 part NAME`).",
             "what"}};
}

std::vector<std::string> steps_for(const Problem& problem) {
    auto words = language_of(find_target(problem.target)).steps;
    for (const auto word : split(kCommonSteps, ' ')) words.emplace_back(word);
    if (problem.eval)
        words.insert(words.end(), {"fold", "prepare"});
    else
        std::erase(words, "prepack");
    return words;
}

}  // namespace evokernel
