#include "core/backend/ascend/chips.h"
#include "core/backend/ascend/launch_syntax.h"
#include "core/backend/target.h"
#include "core/base/paths.h"

namespace evokernel {

Target ascend_emu_target() {
    return {
        .name = "ascend-emu",
        .extension = ".asc",
        .latency_kind = LatencyKind::Modelled,
        .hardware = hardware_of(find_chip("")),
        // Scalar time is counted in basic blocks, so the compiler may not turn loops into anything else.
        // Each call into the emulator must return to its own line, for findings and the profile.
        // Every load and store calls the emulator too. -Wp keeps the sanitizer's own library out of the link.
        .compile_flags = {"-std=c++20", "-O2", "-fsanitize-coverage=trace-pc", "-fno-tree-vectorize",
                          "-fno-tree-loop-distribute-patterns", "-fno-math-errno", "-fno-plt",
                          "-fno-strict-aliasing", "-g1", "-fno-optimize-sibling-calls", "-fno-crossjumping",
                          "-fno-tree-tail-merge", "-Wp,-fsanitize=thread",
                          "--param=tsan-instrument-func-entry-exit=0"},
        .include_folders = {paths::shared("emulator")},
        .to_cpp = rewrite_launches,
        .device_library = paths::helper("libevokernel_ascend_emu.so"),
        .slowest_flops = 2e7,
    };
}

}  // namespace evokernel
