#include "core/backend/ascend/project/plan_writer.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/backend/ascend/project/launcher.h"

namespace evokernel {

PlanWriter::PlanWriter(const Json& plan) {
    for (const auto& buffer : plan.at("buffers")) {
        buffers_.push_back(buffer.contains("input") ? fmt::format("at(in[{}], 0)", Count(buffer["input"]))
                           : buffer.contains("output")
                               ? fmt::format("at(out[{}], 0)", Count(buffer["output"]))
                               : reserve(buffer.at("bytes")));
    }
}

std::string PlanWriter::reserve(Count bytes) {
    constexpr Count kBlock = 512;
    constexpr Count kSlack = 32;
    const auto start = std::exchange(reserved_, reserved_ + (bytes + kSlack + kBlock - 1) / kBlock * kBlock);
    return fmt::format("at(workspace, {})", start);
}

std::string PlanWriter::address(const Json& tensor) const {
    return fmt::format("{} + {}", buffers_.at(tensor.at("buffer")), Count(tensor.at("offset")));
}

std::string PlanWriter::entry_points(const Json& steps, std::string body) {
    for (const auto& step : steps)
        body += step.contains("launch") ? launch(step) : step.contains("copy") ? copy(step) : constant(step);
    return fmt::format(
        R"(asm(".pushsection .rodata\n.balign 64\nevokernel_constants: .incbin \"{}\"\n.byte 0\n.popsection");
extern "C" [[gnu::visibility("hidden")]] const uint8_t evokernel_constants[];
static uint8_t* at(void* start, size_t bytes) {{ return static_cast<uint8_t*>(start) + bytes; }}
constexpr size_t kOperators = {}U;
extern "C" size_t workspace_bytes(const int64_t*) {{ return kOperators + {}U; }}
extern "C" void run(void* const* in, void* const* out, const int64_t*, void* workspace, void* stream) {{
{}}}
)",
        kConstantsFile, reserved_, operator_bytes_, body);
}

}  // namespace evokernel
