#include "core/verify/static_gates.h"

#include "core/backend/emulator.h"
#include "core/backend/source_rules.h"
#include "core/backend/symbols.h"
#include "core/backend/tokens.h"

namespace evokernel {
namespace {

const Gate kPassed{GateStatus::Passed};

void obey(const std::optional<std::string>& broken_rule) {
    if (broken_rule) throw Cheating("{}", *broken_rule);
}

/// A function that is merely called `prepare`, such as a device's kernel, is no entry point.
void check_preparing(const Problem& problem, const Symbols& symbols, const std::string& source) {
    constexpr std::array<std::string_view, 5> kEntry{"prepare", "(", "void", "*", "const"};
    const bool has_bytes = std::ranges::count(symbols.exported, "prepared_bytes") > 0;
    const bool has_prepare = std::ranges::count(symbols.exported, "prepare") > 0;
    if (!has_bytes) {
        const auto tokens = has_prepare ? tokenise(source) : std::vector<Token>();
        if (std::ranges::search(tokens, kEntry, {}, &Token::text).empty()) return;
    }
    if (!problem.eval) {
        throw BuildFailure(
            "",
            "`prepare` and `prepared_bytes` are allowed only with --eval, since weights change "
            "at every step of training. Pass --eval, or do that work in `run`");
    }
    if (!has_bytes || !has_prepare) {
        throw BuildFailure(
            "",
            "`prepare` and `prepared_bytes` go together. Define both: extern \"C\" size_t "
            "prepared_bytes(); extern \"C\" void prepare(void* const* in, void* prepared, void* stream)");
    }
}

std::optional<fs::path> library_of(const Toolchain& toolchain, Oracle* /*oracle*/, const Problem& problem,
                                   const NativeFile& file, Verdict& verdict) {
    const auto& source = file.text;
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
    check_preparing(problem, symbols, source);
    verdict.compile = kPassed;
    if (target.compiler_adds_imports) symbols.keep_imports_named_in(source + *expanded);
    obey(forbidden_import(target, symbols, sources));
    return *library;
}

std::optional<fs::path> library_of(const Toolchain& toolchain, Oracle* oracle, const Problem& problem,
                                   const OperatorProject& project, Verdict& verdict) {
    const auto& target = find_target(problem.target);
    if (target.build_project == nullptr)
        throw BuildFailure(
            "", fmt::format("this is an operator project, and {} takes one native file", target.name));
    return target.build_project(toolchain.tools(), oracle, problem, project, verdict);
}

}  // namespace

std::optional<fs::path> pass_static_gates(const Toolchain& toolchain, Oracle* oracle, const Problem& problem,
                                          const Source& source, Verdict& verdict) {
    try {
        return source.visit(
            [&](const auto& form) { return library_of(toolchain, oracle, problem, form, verdict); });
    } catch (const BuildFailure& failure) {
        const auto* emulator = find_target(problem.target).emulator;
        if (const auto missing =
                emulator != nullptr ? emulator->lack_behind(failure, source.text()) : std::nullopt) {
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
