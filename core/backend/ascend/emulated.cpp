#include <sstream>

#include "core/backend/ascend/ascend.h"
#include "core/backend/ascend/callable_kernels.h"
#include "core/backend/ascend/chips.h"
#include "core/backend/ascend/device_rules.h"
#include "core/backend/ascend/halves.h"
#include "core/backend/ascend/lacks.h"
#include "core/backend/ascend/launch_syntax.h"
#include "core/backend/emulator.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

/// CANN works out the type only of a file's sole kernel, and builds the others as mixed.
std::vector<Finding> untyped_among_several(const fs::path& file) {
    const CallableKernels kernels(read_file(file));
    std::vector<Finding> findings;
    if (kernels.kernel_types.size() < 2) return findings;
    for (const auto& [name, line] : kernels.untyped) {
        findings.push_back(
            {file.filename(), line, "kernel-type",
             fmt::format(
                 "`{}` declares no type, so among several kernels it is built as mixed, and GetBlockIdx runs "
                 "to twice its blocks. Mark it `__vector__`, or start it with KERNEL_TASK_TYPE_DEFAULT",
                 name)});
    }
    return findings;
}

class AscendEmulator final : public Emulator {
public:
    fs::path library() const override { return paths::helper("libevokernel_ascend_emu.so"); }

    Model model_of(std::string_view name) const override {
        const auto chip = find_chip(name);
        std::ostringstream settings;
        settings << chip;
        return {hardware_of(chip), settings.str(), static_cast<std::int64_t>(chip.memory_gib) << 30};
    }

    std::string chip_key(std::string_view chip) const override { return folded_chip_name(chip); }
    std::string to_cpp(const std::string& source) const override { return rewrite_launches(source); }

    tl::expected<std::vector<Finding>, std::string> refused_on_device(const Tools& tools,
                                                                      const fs::path& file) const override {
        if (auto untyped = untyped_among_several(file); !untyped.empty()) return untyped;
        return check_device_rules(tools.sandbox(),
                                  {file.parent_path(), file.filename(), {}, {paths::shared("emulator")}},
                                  tools.stop());
    }

    bool has_halves(std::string_view source) const override { return may_have_cube_half(source); }

    tl::expected<Words, std::string> build_other_half(const Tools& tools, const fs::path& file,
                                                      const Words& options) const override {
        const auto compile = [&](const Words& definitions, const Words& output) {
            return tools.compile(file.parent_path(), options + definitions + Words{"-fPIC"} + output,
                                 {paths::shared("emulator")});
        };
        return build_cube_half(tools, file.parent_path(), read_file(file), compile)
            .map([](const CubeHalf& half) { return half.definitions + half.objects; });
    }

    bool lacks(std::string_view name) const override { return is_not_emulated(name); }

    std::optional<std::string> lack_behind(const BuildFailure& failure,
                                           std::string_view source) const override {
        return lacks_behind(failure, source);
    }
};

}  // namespace

Target ascend_emu_target() {
    static const AscendEmulator kEmulator;
    return {
        .name = "ascend-emu",
        .extension = ".asc",
        .latency_kind = LatencyKind::Modelled,
        .hardware = hardware_of(find_chip("")),
        // Scalar time is counted in basic blocks, so the compiler may not turn loops into anything else.
        // Each call into the emulator must return to its own line and have a call stack, for findings and the
        // profile. Every load and store calls the emulator too. -Wp keeps the sanitizer's own library out of
        // the link. With DWARF 5, some versions of addr2line give the wrong file for a line that `#line` has
        // placed.
        .compile_flags = {"-std=c++20", "-O2", "-fsanitize-coverage=trace-pc", "-fno-tree-vectorize",
                          "-fno-tree-loop-distribute-patterns", "-fno-math-errno", "-fno-plt",
                          "-fno-strict-aliasing", "-gdwarf-4", "-g1", "-fno-optimize-sibling-calls",
                          "-fno-omit-frame-pointer", "-fno-crossjumping", "-fno-tree-tail-merge",
                          "-Wp,-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0"},
        .include_folders = {paths::shared("emulator")},
        .slowest_flops = 2e7,
        .headers = allow_list("ascend-emu-headers"),
        .symbols = allow_list("ascend-emu-symbols"),
        .destination = ascend_target().destination,
        .emulator = &kEmulator,
        .build_project = build_operator_project,
    };
}

}  // namespace evokernel
