#include "core/export/manifest.h"

#include <nlohmann/json.hpp>

#include "core/base/hash.h"
#include "core/base/letter_case.h"
#include "core/target/target.h"
#include "core/target/task_header.h"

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

}  // namespace

Destination destination_of(const Problem& problem) {
    const auto& target = find_target(problem.target);
    if (target.hardware.dialect == Dialect::Cpu)
        return {"cpu", "g++", "CXX", target.compile_flags, {"-fPIC", "-shared", "-w"}};
    // An emulator's kernel goes to the device that it stands for.
    auto flags = (target.hardware.dialect == Dialect::AscendC ? find_target("ascend") : target).compile_flags;
    if (target.hardware.dialect == Dialect::Cuda) {
        flags.emplace_back("-arch=native");
        return {"cuda", "nvcc", "NVCC", flags, {"-Xcompiler=-fPIC", "-shared", "-w"}};
    }
    flags.emplace_back("--npu-arch=dav-2201");
    return {"npu", "bisheng", "BISHENG", flags, {"-fPIC", "-shared", "-w"}};
}

std::string package_name(const Problem& problem) {
    const auto words = lower_case(identifier_from(problem.task.name));
    std::string name;
    for (const auto word : split(words, '_')) {
        if (!word.empty()) name.append(word).append("_");
    }
    return (name.empty() || name.front() < 'a' ? "task_" : "") + name + "kernel";
}

Json manifest(const ExportedKernel& kernel, ExportForm form) {
    const auto& problem = kernel.problem;
    const auto& attempt = kernel.attempt;
    const auto destination = destination_of(problem);
    auto flags = destination.flags;
    flags.insert(flags.end(), destination.library_flags.begin(), destination.library_flags.end());
    auto varying = Json::array();
    for (const auto& size : problem.varying)
        varying.push_back(
            {{"name", size.name}, {"symbol", identifier_from(size.name)}, {"values", size.values}});
    auto scalars = Json::array();
    for (const auto& scalar : problem.scalars) scalars.push_back(number_of(scalar));
    return {{"form", name_of(form)},
            {"task", problem.task.name},
            {"target", problem.target},
            {"commit", attempt.commit},
            {"author", attempt.author},
            {"verdict", encode(attempt.verdict)},
            {"baseline", kernel.baseline ? encode(*kernel.baseline) : Json()},
            {"notes", kernel.notes},
            {"sizes", problem.sizes},
            {"written_sizes", problem.written_sizes},
            {"varying", varying},
            {"dtype", problem.dtype ? Json(name_of(*problem.dtype)) : Json()},
            {"eval", problem.eval},
            {"inputs", encode_each(problem.inputs)},
            {"outputs", encode_each(problem.outputs)},
            {"scalars", scalars},
            {"package", package_name(problem)},
            {"identity", content_hash({attempt.candidate.source, task_header(problem)}).substr(0, 8)},
            {"device_type", destination.device_type},
            {"compile_flags", destination.flags},
            {"build",
             {{"compiler", destination.compiler},
              {"variable", destination.variable},
              {"source", find_target(problem.target).candidate_file()},
              {"flags", flags}}}};
}

}  // namespace evokernel
