#include "core/backend/ascend/emulator/diagnosis.h"

#include <algorithm>
#include <cmath>

#include "core/backend/ascend/emulator/costs.h"

namespace evokernel_emu {
namespace {

std::string percent(double share) { return text_of(std::lround(100 * share), "%"); }

std::string busy(const char* what, double share, const char* cure) {
    return text_of(what, " is busy ", percent(share), " of the time. ", cure);
}

/// The longest stall of the busiest pipe, and what would end it.
std::string stall_of(const Totals& totals) {
    const auto most_busy = [](const PipeUse& use) {
        return std::ranges::max_element(use.busy.begin() + 1, use.busy.end());
    };
    const std::size_t kind = *most_busy(totals.kinds[1]) > *most_busy(totals.kinds[0]) ? 1 : 0;
    const auto& use = totals.kinds[kind];
    const auto pipe = static_cast<std::size_t>(most_busy(use) - use.busy.begin());
    const auto longest = std::ranges::max_element(use.waited[pipe]);
    const auto cause = static_cast<std::size_t>(longest - use.waited[pipe].begin());
    const char* cure =
        cause == kOtherCores
            ? "Give the cores equal work, and let each get a stage ahead of the one that it signals."
        : cause == 0 ? "Make fewer and longer calls, and take arithmetic on indices out of the loops."
        : use.for_lone_buffers > 0.5 * *longest ? "A queue with one buffer holds it up: give that queue two."
        : use.waited[0][cause] > 0.5 * *longest
            ? "The scalar unit stops for that pipe and issues nothing meanwhile: drop barriers, and values "
              "that are read back, from the inner loop."
            : "Each step is short beside the time that it takes to arrive: use larger tiles, or start copies "
              "earlier.";
    if (*longest < 0.02 * totals.elapsed)
        return text_of(
            "No pipe is busy for long, nor does the busiest, ", kPipeNames[kind][pipe],
            ", wait on another. The pipes take turns: let one launch's work overlap with the next's.");
    return text_of("No pipe is busy for long. The busiest, ", kPipeNames[kind][pipe], ", waits ",
                   percent(*longest / totals.elapsed), " of the time for ", kPipeNames[kind][cause], ". ",
                   cure);
}

Diagnosis bottleneck_of(const Totals& totals) {
    const auto either = [&](Pipe pipe) {
        return std::max(totals.share(false, pipe), totals.share(true, pipe));
    };
    const double cores = totals.cores / totals.elapsed;
    const double memory = totals.memory / totals.elapsed;
    const double copies =
        std::max({either(Pipe::CopyIn), either(Pipe::CopyOut), either(Pipe::Load), either(Pipe::Store)});
    const double cube = either(Pipe::Cube);
    const double arithmetic = std::max(cube, either(Pipe::Vector));
    if (either(Pipe::Scalar) > 0.5) {
        return {"scalar",
                busy("The scalar unit", either(Pipe::Scalar),
                     "Replace loops of GetValue and SetValue with copies and vector calls on long tiles.")};
    }
    if (memory > 0.75) {
        return {"memory",
                text_of("The traffic alone needs ", percent(memory),
                        " of the time. Move fewer bytes: fuse passes, and let data that is read once "
                        "bypass L2 when the tensors exceed it.")};
    }
    if (cores < 0.75 && totals.start_up < 0.25 * totals.elapsed) {
        const auto all = cube > 0 ? text_of(chip.cube_cores, " cube") : text_of(chip.vector_cores, " vector");
        return {"cores", text_of("Only ", percent(cores),
                                 " of the chip's cores are at work. Launch a block for each of its ", all,
                                 " cores, and give them equal parts.")};
    }
    if (totals.crowded > 0.3 * totals.elapsed)
        return {"memory",
                text_of("Cores queue for the same addresses ", percent(totals.crowded / totals.elapsed),
                        " of the time. Let each start at another place in what they all read.")};
    if (arithmetic > 0.5 && arithmetic >= copies) {
        return {"compute",
                cube == arithmetic
                    ? busy("The cube unit", cube,
                           "Use large base blocks that divide the matrices, fill L1 (for Matmul, by "
                           "the MDL template), and use 16-bit inputs where the task has them.")
                    : busy("The vector unit", arithmetic,
                           "Make fewer and longer calls, prefer cheap ones to Div and Exp, and "
                           "keep two sources in different banks.")};
    }
    if (copies > 0.6)
        return {"memory",
                busy("A copy pipe", copies,
                     "Copy rows of at least 512 bytes that start on such a line, and each byte only once.")};
    if (totals.start_up > (cores < 0.75 ? 0.25 : 0.5) * totals.elapsed)
        return {"waiting", "There is little work for each launch. Fuse kernels, or use fewer cores."};
    return {"waiting", stall_of(totals)};
}

}  // namespace

Diagnosis diagnose(const Totals& totals) {
    auto diagnosis = bottleneck_of(totals);
    if (totals.start_up > 0.1 * totals.elapsed)
        diagnosis.text +=
            text_of(" Launching takes ", percent(totals.start_up / totals.elapsed), " of the time.");
    return diagnosis;
}

}  // namespace evokernel_emu
