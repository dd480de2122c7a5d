#include <algorithm>

#include "core/backend/ascend/emulator/checks/bounds.h"
#include "core/backend/ascend/emulator/chip.h"

namespace evokernel_emu {
namespace {

// PyTorch's allocator for the NPU cuts tensors from large mapped segments, and pads each one.
constexpr std::int64_t kHarmlessReadBytes = 64 << 10;
constexpr std::int64_t kAllocationUnit = 512;

std::int64_t padded_size(const Tensor& tensor) {
    const auto bytes = static_cast<std::int64_t>(tensor.bytes + kBlockBytes);
    return (bytes + kAllocationUnit - 1) / kAllocationUnit * kAllocationUnit;
}

Tensor& nearest_to(const char* address) {
    return *std::ranges::min_element(global_memory.tensors, {}, [&](const Tensor& tensor) {
        return std::max(tensor.begin - address, address - (tensor.begin + tensor.bytes));
    });
}

std::string describe(const Access& access, const Tensor& tensor, const char* first, std::uint64_t bytes) {
    return text_of(access.call, " is out of bounds in global memory: it ", access.writes ? "writes" : "reads",
                   " bytes ", first - tensor.begin, " to ",
                   first - tensor.begin + static_cast<std::int64_t>(bytes), " of ", tensor.name,
                   ", which has ", tensor.bytes);
}

constexpr auto kRemedy = "Check the offset, and shorten the last tile; DataCopyPad moves an exact length";

Tensor& check_permitted(const Access& access, Tensor& tensor) {
    if (tensor.use == evokernel::runner::RegionUse::Hidden) {
        fault("not-a-weight",
              text_of(access.call, " in `prepare` touches ", tensor.name, ", which is not a constant weight"),
              "Read it in `run`");
    }
    if (access.writes && !tensor.writable) {
        fault("read-only", text_of(access.call, " writes to ", tensor.name, ", but inputs are read-only"),
              "Write to an output or the workspace");
    }
    return tensor;
}

}  // namespace

Tensor& check_exact_global_bounds(const Access& access, const void* address, std::uint64_t bytes) {
    if (auto* tensor = global_memory.find(address, bytes)) return check_permitted(access, *tensor);
    if (address == nullptr) {
        fault("no-memory", text_of(access.call, " was given a GlobalTensor that has no memory"),
              "Call SetGlobalBuffer first");
    }
    const auto* first = static_cast<const char*>(address);
    fault("global-bounds", describe(access, nearest_to(first), first, bytes), kRemedy);
}

GlobalPart check_global_bounds(const Access& access, const void* address, std::uint64_t bytes) {
    if (auto* tensor = global_memory.find(address, bytes))
        return {&check_permitted(access, *tensor), 0, bytes};

    const auto* first = static_cast<const char*>(address);
    auto& tensor = nearest_to(first);
    const auto size = static_cast<std::int64_t>(tensor.bytes);
    const auto start = first - tensor.begin;
    const auto end = start + static_cast<std::int64_t>(bytes);
    const bool is_harmless = access.writes ? start >= 0 && end <= padded_size(tensor)
                                           : start >= -kHarmlessReadBytes && end <= size + kHarmlessReadBytes;
    if (!is_harmless) check_exact_global_bounds(access, address, bytes);
    check_permitted(access, tensor);
    const auto* rule = access.writes ? "padding-write" : "global-overrun";
    if (is_unreported(rule, access.site)) {
        warn(rule,
             describe(access, tensor, first, bytes) + ", which only the allocator's padding makes harmless",
             kRemedy);
    }
    const auto inside = std::clamp<std::int64_t>(end, 0, size) - std::clamp<std::int64_t>(start, 0, size);
    return {&tensor, inside == 0 ? 0 : static_cast<std::uint64_t>(std::max<std::int64_t>(-start, 0)),
            static_cast<std::uint64_t>(inside)};
}

}  // namespace evokernel_emu
