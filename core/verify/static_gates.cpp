#include "core/verify/static_gates.h"

#include "core/backend/accelerator.h"
#include "core/verify/kernel_process.h"
#include "core/verify/project_gates.h"
#include "core/verify/source_rules.h"
#include "core/verify/symbols.h"

namespace evokernel {
namespace {

const Gate kPassed{GateStatus::Passed};

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

/// What the compiler's first error is about, if that is real and we lack it.
std::optional<std::string> missing_from_emulator(const Target& target, const BuildFailure& failure) {
    const std::string_view diagnostics = failure.what();
    auto error = diagnostics.substr(std::min(diagnostics.find("error: "), diagnostics.size()));
    error = error.substr(0, std::min(error.find('\n'), error.find("; did you mean")));
    if (!contains_any(error, {"declared", "member", "does not name", "No such file"})) return std::nullopt;
    // libtorch is far too large to list, so whatever the stand-in lacks is taken to be real.
    if (failure.part == "binding" &&
        contains_any(error, {"‘at’", "at::", "c10", "torch", "pybind11", "at_npu", "‘py"}))
        return fmt::format("the binding uses a part of libtorch that its stand-in lacks ({})", error);
    for (const auto& name : target.not_emulated) {
        const bool is_named = contains(error, name + "’") && contains_any(error, {"‘" + name, "::" + name});
        if (is_named || contains(error, " " + name + ":"))
            return fmt::format("the device has `{}`, but the emulator does not", name);
    }
    return std::nullopt;
}

void obey(const std::optional<std::string>& broken_rule) {
    if (broken_rule) throw Cheating("{}", *broken_rule);
}

fs::path native_library(const Toolchain& toolchain, const Problem& problem, const std::string& source,
                        Verdict& verdict) {
    const auto& target = find_target(problem.target);
    const ProjectFiles sources{{target.candidate_file(), source}};
    obey(broken_source_rule(target, source));
    const auto expanded = needs_expansion(target, source) ? toolchain.preprocess(problem, source) : "";
    obey(broken_rule_after_expansion(target, expanded.value_or(""), sources));
    verdict.anti_hack = kPassed;

    const auto library = toolchain.build(problem, source);
    if (!library) throw BuildFailure("", library.error());
    if (!expanded) throw BuildFailure("", expanded.error());
    const auto refused = toolchain.refused_on_device(problem, source);
    if (!refused) verdict.warnings.push_back(refused.error());
    if (refused && !refused->empty()) throw BuildFailure("", *refused);
    auto symbols = Symbols::of(*library);
    if (std::ranges::count(symbols.exported, "run") == 0) {
        throw BuildFailure(
            "",
            "there is no entry point. Define: extern \"C\" void run(void* const* in, void* const* out, "
            "const int64_t* sizes, void* workspace, void* stream)");
    }
    verdict.compile = kPassed;
    if (target.name == "ascend") symbols.keep_imports_named_in(source + *expanded);
    obey(forbidden_import(target, symbols, sources));
    return *library;
}

std::optional<fs::path> project_library(const Toolchain& toolchain, Oracle* oracle, const Problem& problem,
                                        ProjectFiles files, Verdict& verdict) {
    const auto& target = find_target(problem.target);
    if (target.hardware.dialect != Dialect::AscendC)
        throw BuildFailure(
            "", fmt::format("this is an Ascend operator project, and {} takes one native file", target.name));
    const auto dtype = problem.inputs.empty() ? DType::Float32 : problem.inputs.front().dtype;
    ProjectGates gates(toolchain.tools(), target, std::move(files), dtype, verdict);
    verdict.anti_hack = verdict.compile = kPassed;
    if (oracle == nullptr && target.accelerator != nullptr)
        throw Unavailable("its host code builds, and CANN builds the rest only when it is verified");
    if (oracle == nullptr) return std::nullopt;
    return gates.library_for(problem, *oracle);
}

}  // namespace

std::optional<fs::path> pass_static_gates(const Toolchain& toolchain, Oracle* oracle, const Problem& problem,
                                          const Source& source, Verdict& verdict) {
    try {
        if (const auto* project = source.project())
            return project_library(toolchain, oracle, problem, project->files(), verdict);
        return native_library(toolchain, problem, source.text(), verdict);
    } catch (const BuildFailure& failure) {
        if (const auto missing = missing_from_emulator(find_target(problem.target), failure)) {
            verdict.compile = {GateStatus::Skipped, "not emulated: " + *missing};
        } else {
            verdict.compile = {GateStatus::Failed, failure.what()};
            verdict.failed_part = failure.part;
            verdict.findings = failure.findings;
        }
    } catch (const Unavailable& lack) {
        verdict.compile = {GateStatus::Skipped, lack.what()};
    } catch (const NotEmulated& missing) {
        verdict.correctness.message = missing.what();
    } catch (const Cheating& cheating) {
        verdict.anti_hack = {GateStatus::Failed, cheating.what()};
    } catch (const Rejection& rejection) {
        verdict.correctness = {GateStatus::Failed, rejection.what()};
    }
    return std::nullopt;
}

}  // namespace evokernel
