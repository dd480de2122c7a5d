#include <sstream>

#include "core/backend/ascend/ascend.h"
#include "core/backend/ascend/callable_kernels.h"
#include "core/backend/ascend/chips.h"
#include "core/backend/ascend/device_rules.h"
#include "core/backend/ascend/launch_syntax.h"
#include "core/backend/emulator.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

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

    std::optional<std::string> lack_behind(const BuildFailure& failure) const override {
        const std::string_view diagnostics = failure.what();
        auto error = diagnostics.substr(std::min(diagnostics.find("error: "), diagnostics.size()));
        error = error.substr(0, std::min(error.find('\n'), error.find("; did you mean")));
        if (!contains_any(error, {"declared", "member", "does not name", "No such file"}))
            return std::nullopt;
        // libtorch is far too large to list, so whatever the stand-in lacks is taken to be real.
        if (failure.part == "binding" &&
            contains_any(error, {"‘at’", "at::", "c10", "torch", "pybind11", "at_npu", "‘py"}))
            return fmt::format("the binding uses a part of libtorch that its stand-in lacks ({})", error);
        for (const auto& name : not_emulated_) {
            const bool is_named =
                contains(error, name + "’") && contains_any(error, {"‘" + name, "::" + name});
            if (is_named || contains(error, " " + name + ":"))
                return fmt::format("the device has `{}`, but the emulator does not", name);
        }
        return std::nullopt;
    }

private:
    Words not_emulated_ =
        allow_list("ascend-emu-not-emulated") + allow_list("ascend-emu-project-not-emulated");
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
        // Each call into the emulator must return to its own line, for findings and the profile.
        // Every load and store calls the emulator too. -Wp keeps the sanitizer's own library out of the link.
        // With DWARF 5, some versions of addr2line give the wrong file for a line that `#line` has placed.
        .compile_flags = {"-std=c++20", "-O2", "-fsanitize-coverage=trace-pc", "-fno-tree-vectorize",
                          "-fno-tree-loop-distribute-patterns", "-fno-math-errno", "-fno-plt",
                          "-fno-strict-aliasing", "-gdwarf-4", "-g1", "-fno-optimize-sibling-calls",
                          "-fno-crossjumping", "-fno-tree-tail-merge", "-Wp,-fsanitize=thread",
                          "--param=tsan-instrument-func-entry-exit=0"},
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
