#include "core/backend/ascend/format/planning.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/backend/ascend/emulator/include/lib/tiling_fields.h"
#include "core/backend/ascend/format/host_code.h"
#include "core/backend/ascend/launch_syntax.h"
#include "core/backend/language/blanks.h"
#include "core/backend/task_header.h"
#include "core/base/mapped.h"
#include "core/domain/varying.h"

namespace evokernel {
namespace {

/// One of the library's tiling structures. CANN lays it out in its own way, so it is copied field by field.
struct LibraryTiling {
    std::string name;
    std::vector<std::pair<std::string, std::string>> fields;  ///< types and names
};

bool mentions(const std::vector<Token>& tokens, std::string_view word) {
    return std::ranges::count(tokens, word, &Token::text) > 0;
}

std::vector<LibraryTiling> library_tilings_in(const std::vector<Token>& host) {
#define LISTED_FIELD(TYPE, NAME) {#TYPE, #NAME},
#define LISTED_TILING(NAME) {#NAME, {EMU_FIELDS_##NAME(LISTED_FIELD)}},
    std::vector<LibraryTiling> tilings{EMU_EACH_TILING(LISTED_TILING)};
#undef LISTED_TILING
#undef LISTED_FIELD
    std::erase_if(tilings, [&](const LibraryTiling& tiling) { return !mentions(host, tiling.name); });
    return tilings;
}

/// C++ that reads `size` from an axis of an input, whose extent is `step * size + offset`.
std::string size_from_inputs(const Problem& problem, const VaryingSize& size) {
    const auto name = identifier_from(size.name);
    for (std::size_t input = 0; input < problem.inputs.size(); ++input) {
        const auto& formulas = problem.inputs[input].formulas;
        for (std::size_t axis = 0; axis < formulas.size(); ++axis) {
            auto words = tokenise(formulas[axis]);
            std::erase_if(words, [](const Token& token) { return token.kind != Token::Kind::Word; });
            if (words.size() != 1 || words[0].text != name || contains(formulas[axis], "/")) continue;
            const auto offset = evaluate_formula(formulas[axis], {{size.name, 0}});
            const auto step = evaluate_formula(formulas[axis], {{size.name, 1}}) - offset;
            auto extent = fmt::format("extent(inputs, {}, {})", input, axis);
            if (offset != 0)
                extent = fmt::format("({} {} {})", extent, offset > 0 ? '-' : '+', std::abs(offset));
            return step == 1 ? extent : fmt::format("{} / {}", extent, step);
        }
    }
    throw InputError("no input's shape reveals the size `{}`", size.name);
}

/// A line for each tensor, with its shape in terms of `sizes`.
std::string shape_lines(const std::vector<TensorSpec>& tensors, const std::vector<VaryingSize>& varying) {
    std::string lines;
    for (const auto& tensor : tensors) {
        const auto extents =
            tensor.formulas.empty()
                ? mapped(tensor.shape, [](std::int64_t extent) { return std::to_string(extent); })
                : mapped(tensor.formulas,
                         [&](const auto& formula) { return formula_in_cpp(formula, varying); });
        lines += fmt::format("        Shape{{{}}},  // {}\n", join(extents, ", "), tensor.name);
    }
    return lines;
}

class Planning {
public:
    Planning(const Problem& problem, const std::string& source)
        : problem_(problem),
          host_(host_code_of(
              replace_launches(source, [&](const std::string& kernel, const std::string& configuration) {
                  kernels_.emplace_back(trim(kernel));
                  return fmt::format("operator_plan::launch<{}>({})", kernels_.size() - 1, configuration);
              }))) {}

    LaunchPlanner planner(const Tools& tools) const {
        auto sites = probed(tools);
        LaunchPlanner planner{.header = header(sites.workspace_bytes > 0, "")};
        std::size_t most_words = 1;
        std::map<std::string, std::size_t> most_tilings;
        for (auto& site : sites.launches) {
            std::size_t words = 0;
            std::map<std::string, std::size_t> tilings;
            for (auto& argument : site.arguments) argument = read_on_device(argument, words, tilings);
            most_words = std::max(most_words, words);
            for (const auto& [type, count] : tilings)
                most_tilings[type] = std::max(most_tilings[type], count);
        }
        planner.sites = std::move(sites);
        planner.fields = fmt::format("TILING_DATA_FIELD_DEF_ARR(int64_t, {}, words);\n", most_words);
        planner.copies =
            fmt::format("    step.words.resize({});\n    tiling.set_words(step.words.data());\n", most_words);
        for (const auto& tiling : tilings_) add_fields(tiling, most_tilings[tiling.name], planner);
        return planner;
    }

private:
    std::string header(bool has_scratch, const std::string& on_launch) const {
        Blanks blanks{
            {"task_header", task_constants()},
            {"host_code", host_},
            {"on_launch", on_launch},
            {"input_shapes", shape_lines(problem_.inputs, problem_.varying)},
            {"output_shapes", shape_lines(problem_.outputs, problem_.varying)},
            {"has_scratch", has_scratch ? "true" : "false"},
            {"workspace_bytes",
             mentions(tokens_, "workspace_bytes") ? "native::workspace_bytes(sizes)" : "0"},
            {"prepare",
             mentions(tokens_, "prepared_bytes") ? fill_blanks("project/varying/prepare.h", {}) : ""},
            {"structures", ""},
            {"lists", ""},
            {"adders", ""}};
        for (const auto& [name, fields] : tilings_) {
            blanks["structures"] += fmt::format("struct {} {{\n", name);
            for (const auto& [type, field] : fields)
                blanks["structures"] += fmt::format("    {} {} = 0;\n", type, field);
            blanks["structures"] += "};\n";
            blanks["lists"] += fmt::format("    std::vector<native::{0}> each_{0};\n", name);
            blanks["adders"] += fmt::format(
                "inline void add(Step& step, const native::{0}& value) {{ step.each_{0}.push_back(value); "
                "}}\n",
                name);
        }
        for (const auto& size : problem_.varying) {
            const auto index = &size - problem_.varying.data();
            blanks["sizes"] += (index == 0 ? "" : ", ") + size_from_inputs(problem_, size);
            blanks["ranges"] += fmt::format(
                "    if (sizes[{0}] < {1} || sizes[{0}] > {2}) return {{\"the kernel was verified for {3} "
                "from {1} to {2}\"}};\n",
                index, size.values.front(), size.values.back(), size.name);
        }
        return fill_blanks("project/varying/plan.h", blanks);
    }

    std::string task_constants() const {
        const auto text = task_header(problem_);
        return text.substr(text.find("namespace task {"));
    }

    /// In the order of their numbers, with the type of each argument as probe.cpp writes it.
    LaunchRecording probed(const Tools& tools) const {
        Blanks blanks{{"calls", ""}, {"tilings", ""}};
        for (const auto& sizes : listed_sizes(problem_.varying)) {
            const auto shapes = mapped(at_sizes(problem_, sizes).inputs, [](const TensorSpec& tensor) {
                return fmt::format("Shape{{{}}}", fmt::join(tensor.shape, ", "));
            });
            blanks["calls"] += fmt::format("        Shapes{{{}}},\n", join(shapes, ", "));
        }
        for (const auto& tiling : tilings_)
            blanks["tilings"] +=
                fmt::format("    if (std::is_same_v<T, native::{0}>) return \"{0}\";\n", tiling.name);
        const TemporaryFolder work(paths::scratch());
        write_file(work.path() / "plan.h",
                   header(true, "        (void)kIsDescribed<kSite, decltype(arguments)...>;\n"));
        write_file(work.path() / "probe.cpp", fill_blanks("project/varying/probe.cpp", blanks));
        auto found = run_recorder(tools, work.path(), {"-std=c++17", "probe.cpp"}, {});

        // A launch that no host code can reach has no types, and gets no branch.
        LaunchRecording sites{found.workspace_bytes, std::vector<RecordedLaunch>(kernels_.size())};
        for (auto& launch : found.launches) {
            const auto number = std::stoul(launch.kernel);
            auto& site = sites.launches.at(number);
            if (!site.kernel.empty())
                throw InputError("one launch of `{}` passes arguments of different types from call to call",
                                 site.kernel);
            site = {kernels_[number], 0, std::move(launch.arguments)};
        }
        return sites;
    }

    /// An argument of this type, which lies after as many `words` and `tilings` as have been counted.
    std::string read_on_device(const std::string& type, std::size_t& words,
                               std::map<std::string, std::size_t>& tilings) const {
        if (type == "nullptr") return type;
        if (std::ranges::count(tilings_, type, &LibraryTiling::name) > 0)
            return fmt::format("tiling_data.{}_{}", lower_case(type), tilings[type]++);
        const auto word = fmt::format("tiling_data.words[{}]", words++);
        if (type == "GM_ADDR") return fmt::format("planned_address(tensors, {})", word);
        if (type == "pointer") return fmt::format("PlannedPointer{{planned_address(tensors, {})}}", word);
        if (type == "float") return fmt::format("planned_float({})", word);
        if (!type.starts_with("bytes ")) return fmt::format("static_cast<{}>({})", type, word);
        const auto bytes = std::stoul(type.substr(type.find(' ')));
        words += (bytes - 1) / sizeof(std::int64_t);
        return fmt::format("PlannedBytes<{}>{{&{}}}", bytes, word);
    }

    static void add_fields(const LibraryTiling& tiling, std::size_t count, LaunchPlanner& planner) {
        if (count == 0) return;
        planner.copiers +=
            fmt::format("void Copy(const native::{0}& from, optiling::{0}& to) {{\n", tiling.name);
        for (const auto& [type, field] : tiling.fields) {
            if (field != "reserved") planner.copiers += fmt::format("    to.set_{0}(from.{0});\n", field);
        }
        planner.copiers += "}\n\n";
        for (std::size_t i = 0; i < count; ++i) {
            const auto field = fmt::format("{}_{}", lower_case(tiling.name), i);
            planner.fields += fmt::format("TILING_DATA_FIELD_DEF_STRUCT({}, {});\n", tiling.name, field);
            planner.copies +=
                fmt::format("    if (step.each_{0}.size() > {1}) Copy(step.each_{0}[{1}], tiling.{2});\n",
                            tiling.name, i, field);
        }
    }

    const Problem& problem_;
    std::vector<std::string> kernels_;  ///< of each `<<<>>>`, as the source spells it
    std::string host_;
    std::vector<Token> tokens_ = tokenise(host_);
    std::vector<LibraryTiling> tilings_ = library_tilings_in(tokens_);
};

}  // namespace

LaunchPlanner plan_launches(const Tools& tools, const Problem& problem, const std::string& source) {
    return Planning(problem, source).planner(tools);
}

}  // namespace evokernel
