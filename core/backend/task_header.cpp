#include "core/backend/task_header.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/backend/tokens.h"
#include "core/base/mapped.h"
#include "core/domain/varying.h"

namespace evokernel {
namespace {

/// The 16-bit types, which C++20 lacks, are given as their bits.
std::string_view storage_type(DType type) {
    constexpr std::array<std::string_view, 10> kTypes{"float",   "double",  "uint16_t", "uint16_t", "int64_t",
                                                      "int32_t", "int16_t", "int8_t",   "uint8_t",  "bool"};
    return kTypes.at(static_cast<std::size_t>(type));
}

/// A tensor that varies has no constant `shape`, so that code written for fixed sizes does not compile.
std::string describe_extents(const TensorSpec& tensor, const std::vector<VaryingSize>& varying) {
    auto text = fmt::format(
        "    static constexpr int64_t {0}shape[{1}] = {{{2}}};\n    static constexpr int64_t {0}count = "
        "{3};\n",
        tensor.formulas.empty() ? "" : "max_", std::max<std::size_t>(tensor.shape.size(), 1),
        fmt::join(tensor.shape, ", "), element_count(tensor.shape));
    if (tensor.formulas.empty()) return text;
    const auto extents =
        mapped(tensor.formulas, [&](const auto& formula) { return formula_in_cpp(formula, varying); });
    return text + fmt::format(
                      "    static constexpr int64_t extent(const int64_t* sizes, int axis) {{  // {}\n"
                      "        const int64_t shape[] = {{{}}};\n"
                      "        return shape[axis];\n"
                      "    }}\n"
                      "    static constexpr int64_t count(const int64_t* sizes) {{ return ({}); }}\n",
                      format_extents(tensor), join(extents, ", "), join(extents, ") * ("));
}

std::string describe_sizes(const std::vector<VaryingSize>& varying) {
    std::string text;
    for (const auto& size : varying) {
        text += fmt::format(
            "struct vary_{} {{  // each call gives it as sizes[index]\n"
            "    static constexpr int index = {};\n"
            "    static constexpr int64_t least = {};\n"
            "    static constexpr int64_t greatest = {};\n"
            "}};\n\n",
            identifier_from(size.name), &size - varying.data(), size.values.front(), size.values.back());
    }
    return text;
}

std::string describe_tensors(std::string_view side, const std::vector<TensorSpec>& tensors,
                             const std::vector<VaryingSize>& varying) {
    std::string text;
    const auto names = identifiers_of(tensors);
    std::vector<std::int64_t> bytes;
    for (const auto& tensor : tensors) {
        const auto index = bytes.size();
        bytes.push_back(tensor.bytes());
        text += fmt::format(
            "struct {}_{} {{  // {}\n"
            "    using type = {};\n"
            "    static constexpr const char* dtype = \"{}\";\n"
            "    static constexpr int index = {};\n"
            "    static constexpr int rank = {};\n"
            "{}}};\n",
            side, names[index], name_of(tensor.role), storage_type(tensor.dtype), name_of(tensor.dtype),
            index, tensor.shape.size(), describe_extents(tensor, varying));
    }
    return text + fmt::format(
                      "constexpr int {0}puts = {1};\nconstexpr int64_t {0}put_bytes[{2}] = {{{3}}};\n\n",
                      side, tensors.size(), std::max<std::size_t>(tensors.size(), 1), fmt::join(bytes, ", "));
}

}  // namespace

std::string formula_in_cpp(std::string_view formula, const std::vector<VaryingSize>& varying) {
    std::string text;
    for (const auto& token : tokenise(formula)) {
        const auto size = std::ranges::find(
            varying, token.text, [](const VaryingSize& each) { return identifier_from(each.name); });
        text += size == varying.end() ? token.text : fmt::format("sizes[{}]", size - varying.begin());
    }
    return text;
}

std::string task_header(const Problem& problem) {
    std::string text = "#pragma once\n\n#include <stddef.h>\n#include <stdint.h>\n\nnamespace task {\n\n";
    text += describe_sizes(problem.varying) + describe_tensors("in", problem.inputs, problem.varying) +
            describe_tensors("out", problem.outputs, problem.varying);
    for (const auto& [name, type, literal] : problem.scalars) {
        text += fmt::format("constexpr {} arg_{} = {};\n", type, identifier_from(name), literal);
    }
    return text + "\n}  // namespace task\n";
}

}  // namespace evokernel
