#include "core/backend/ascend/emulator/checks/bounds.h"
#include "core/backend/ascend/emulator/core.h"

namespace evokernel_emu {

void check_start(const Access& access, const Local& tensor, std::uint32_t alignment) {
    if (tensor.data == nullptr) {
        fault("no-memory", text_of(access.call, "'s ", access.operand, " has no memory"),
              "Call InitBuffer, and then AllocTensor or Get");
    }
    if (const auto excess = core().offset_of(tensor.data) % alignment; excess != 0) {
        fault("alignment",
              text_of(access.call, "'s ", access.operand, " is misaligned: it starts ", excess,
                      " bytes after a multiple of ", alignment),
              text_of("Offset a LocalTensor only by multiples of ", alignment, " bytes"));
    }
}

void check_local_bounds(const Access& access, const Local& tensor, std::uint64_t offset,
                        std::uint64_t bytes) {
    const auto start = static_cast<std::uint64_t>(core().offset_of(tensor.data)) + offset;
    if (start > kUnifiedBufferBytes || bytes > kUnifiedBufferBytes - start) {
        if (tensor.data == nullptr) check_start(access, tensor, 1);
        fault("local-bounds",
              text_of(access.call, "'s ", access.operand,
                      " is out of bounds in the unified buffer: it takes ", bytes, " bytes from byte ",
                      static_cast<std::int64_t>(start), " of ", kUnifiedBufferBytes),
              core().allocated > kUnifiedBufferBytes
                  ? text_of("InitBuffer exceeds the capacity of the unified buffer, with ", core().allocated,
                            " bytes: use smaller tiles or fewer buffers")
                  : "Check the count and the offset");
    }
    if (offset + bytes > tensor.bytes && is_unreported("tensor-overrun", access.site)) {
        warn("tensor-overrun",
             text_of(access.call, access.writes ? " writes" : " reads", " up to byte ", offset + bytes,
                     " of its ", access.operand, ", which has ", tensor.bytes,
                     ", and so reaches into the next buffer"),
             "Give InitBuffer more, or lower the count");
    }
}

}  // namespace evokernel_emu
