#include "core/package/manifest.h"

#include <nlohmann/json.hpp>

#include "core/backend/target.h"
#include "core/backend/task_header.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/domain/authorship.h"

namespace evokernel {
namespace {

template <class T>
Json encode_each(const std::vector<T>& values) {
    auto list = Json::array();
    for (const auto& value : values) list.push_back(encode(value));
    return list;
}

/// A string where JSON has no number for it.
Json number_of(const ScalarArgument& scalar) {
    const auto& literal = scalar.literal;
    if (contains(literal, "nan")) return "nan";
    if (contains(literal, "inf")) return literal.starts_with('-') ? "-inf" : "inf";
    return Json::parse(literal);
}

std::string identity_of(const ExportedKernel& kernel) {
    return kernel_identity(kernel.attempt.candidate.source.text(), task_header(kernel.problem));
}

/// What each of a package's kernels has.
Json describe_kernel(const ExportedKernel& kernel, const std::string& folder) {
    const auto& problem = kernel.problem;
    return {{"verdict", encode(kernel.attempt.verdict)},
            {"baseline", kernel.baseline ? encode(*kernel.baseline) : Json()},
            {"notes", kernel.notes},
            {"eval", problem.eval},
            {"inputs", encode_each(problem.inputs)},
            {"outputs", encode_each(problem.outputs)},
            {"identity", identity_of(kernel)},
            {"folder", folder},
            {"is_built_in", is_all_generated(kernel.attempt.candidate)},
            {"has_graph", problem.graph.has_value()}};
}

}  // namespace

std::string short_name(const Problem& problem) {
    const auto words = lower_case(identifier_from(problem.task.name));
    std::string name;
    for (const auto word : split(words, '_')) {
        if (!word.empty()) name.append(word).append("_");
    }
    return (name.empty() || name.front() < 'a' ? "task_" : "") + name + "kernel";
}

std::string package_name(const Problem& problem) {
    return short_name(problem) + "_" + content_hash({problem.id, problem.task.name}).substr(0, 8);
}

std::string library_name(const ExportedKernel& kernel) {
    const auto& problem = kernel.problem;
    return short_name(problem) + "_" +
           content_hash({package_name(problem), identity_of(kernel)}).substr(0, 8);
}

std::string kernel_identity(const std::string& source, const std::string& header) {
    return content_hash({source, header}).substr(0, 8);
}

std::string evaluation_folder(const ExportedKernel& kernel) {
    return identity_of(kernel.evaluation.at(0)) == identity_of(kernel) ? "" : "evaluation";
}

std::string checked_name(const std::string& name) {
    if (name.starts_with('/') || contains("/" + name + "/", "/../"))
        throw InputError("the export has a file outside its folder: {}", name);
    return name;
}

Json manifest(const ExportedKernel& kernel, ExportForm form) {
    const auto& problem = kernel.problem;
    const auto& attempt = kernel.attempt;
    const auto& destination = find_target(problem.target).destination;
    auto flags = export_flags(problem);
    flags.insert(flags.end(), destination.library_flags.begin(), destination.library_flags.end());
    auto varying = Json::array();
    for (const auto& size : problem.varying)
        varying.push_back(
            {{"name", size.name}, {"symbol", identifier_from(size.name)}, {"values", size.values}});
    auto scalars = Json::array();
    for (const auto& scalar : problem.scalars) scalars.push_back(number_of(scalar));
    Json whole{{"form", name_of(form)},
               {"task", problem.task.name},
               {"target", problem.target},
               {"commit", attempt.commit},
               {"author", attempt.author.name},
               {"sizes", problem.sizes},
               {"written_sizes", problem.written_sizes},
               {"varying", varying},
               {"dtype", problem.dtype ? Json(name_of(*problem.dtype)) : Json()},
               {"scalars", scalars},
               {"package", form == ExportForm::Source ? library_name(kernel) : package_name(problem)},
               {"short_name", short_name(problem)},
               {"evaluation", nullptr},
               {"device_type", destination.device_type},
               {"compile_flags", export_flags(problem)},
               {"build",
                {{"compiler", destination.compiler},
                 {"variable", destination.variable},
                 {"source", find_target(problem.target).candidate_file()},
                 {"flags", flags}}}};
    whole.update(describe_kernel(kernel, ""));
    for (const auto& evaluation : kernel.evaluation)
        whole["evaluation"] = describe_kernel(evaluation, evaluation_folder(kernel));
    return whole;
}

}  // namespace evokernel
