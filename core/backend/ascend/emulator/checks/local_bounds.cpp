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

void wrong_space(const Access& access, const Local& tensor, const char* wanted) {
    fault("position",
          text_of(access.call, "'s ", access.operand, " is in ", facts_of(tensor.space).name,
                  ", and must be in ", wanted),
          "Take it from a queue or a TBuf of the right TPosition. Only global memory lies between a cube "
          "core and a vector core");
}

void check_local_bounds(const Access& access, const Local& tensor, std::uint64_t offset,
                        std::uint64_t bytes) {
    const auto& running = core();
    if (!running.has(tensor.space)) {
        check_start(access, tensor, 1);
        wrong_space(access, tensor, running.is_cube ? "the cube core's own memory" : "the unified buffer");
    }
    const auto& space = facts_of(tensor.space);
    const auto start = static_cast<std::uint64_t>(running.offset_of(tensor.data)) + offset - space.start;
    if (start > space.bytes || bytes > space.bytes - start) {
        check_start(access, tensor, 1);
        const auto allocated = running.allocated[static_cast<std::size_t>(tensor.space)];
        fault("local-bounds",
              text_of(access.call, "'s ", access.operand, " is out of bounds in ", space.name, ": it takes ",
                      bytes, " bytes from byte ", static_cast<std::int64_t>(start), " of ", space.bytes),
              allocated > space.bytes ? text_of("InitBuffer exceeds the capacity of ", space.name, ", with ",
                                                allocated, " bytes: use smaller tiles or fewer buffers")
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
