#include "core/backend/ascend/project/kernel_compiler.h"

#include "core/backend/ascend/device_rules.h"
#include "core/backend/ascend/lacks.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

// What the target's flags ask of GCC.
const Words kClangOptions{"-std=c++20",
                          "-O2",
                          "-fsanitize-coverage=trace-pc",
                          "-fsanitize=thread",
                          "-mllvm",
                          "-tsan-instrument-func-entry-exit=0",
                          "-mllvm",
                          "-tsan-instrument-memintrinsics=0",
                          "-mllvm",
                          "-tsan-instrument-atomics=0",
                          "-fno-vectorize",
                          "-fno-slp-vectorize",
                          "-fno-unroll-loops",
                          "-fno-builtin",
                          "-fno-math-errno",
                          "-fno-plt",
                          "-fno-omit-frame-pointer",
                          "-fno-strict-aliasing",
                          "-ffp-contract=off",
                          "-gdwarf-4",
                          "-gline-tables-only",
                          "-fno-optimize-sibling-calls",
                          "-fno-addrsig",
                          "-Wno-missing-template-arg-list-after-template-kw",
                          "-Wno-enum-constexpr-conversion",
                          "-ferror-limit=5",
                          "-fno-color-diagnostics"};

/// Whether no compiler would take it.
bool is_plain_mistake(std::string_view diagnostics) {
    const auto first = diagnostics.substr(std::min(diagnostics.find("error: "), diagnostics.size()));
    const auto error = first.substr(0, first.find('\n'));
    return std::ranges::any_of(std::array{"not declared", "not a member", "no member", "No such file",
                                          "attribute error", "static assertion"},
                               [&](const char* words) { return contains(error, words); });
}

}  // namespace

fs::path stand_ins(std::string_view folder) { return paths::shared("operator-host") / folder; }

tl::expected<void, std::string> compile_kernel(const Tools& tools, const Target& target,
                                               const fs::path& folder, const Words& definitions,
                                               const Words& options) {
    const auto common = target.compile_flags + definitions + kKernelOptions;
    auto includes = target.include_folders;
    includes.push_back(tools.precompiled(kPrecompiled, "#include \"kernel_operator.h\"\n", common, includes));
    includes.push_back(stand_ins("launch/include"));
    auto done = tools.compile(folder, common + Words{"-include", kPrecompiled, kEntry} + options, includes);
    // A template for another chip may name what we lack, and do no harm while nothing uses it.
    if (!done && contains(done.error(), "no arguments to") &&
        lacks_behind(BuildFailure("device", done.error()), ""))
        done = tools.compile(
            folder, common + Words{"-fpermissive", "-include", kPrecompiled, kEntry} + options, includes);
    const auto clang = find_clang();
    if (done || !clang || is_plain_mistake(done.error())) return done;
    // The real compiler is a clang, and takes C++ that GCC does not, such as a specialisation inside its
    // class.
    includes.erase(includes.end() - 2);
    auto arguments = Words{*clang} + kClangOptions + definitions + kKernelOptions + Words{kEntry} + options;
    std::erase(arguments, "-fno-gnu-unique");
    for (const auto& include : includes) arguments.push_back("-I" + include.string());
    auto again = tools.run(folder, arguments, includes);
    const bool is_gcc_alone = std::ranges::any_of(
        std::array{"specialization in non-namespace scope", "changes meaning of", "internal compiler error"},
        [&](const char* words) { return contains(done.error(), words); });
    return again || is_gcc_alone ? again : done;
}

}  // namespace evokernel
