#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace evokernel_emu {

struct Tensor;

/// Blocks run one after another here. Where their copies race for one tensor, this keeps the write that would
/// have landed last on a device.
class LateWrites {
public:
    /// Writes `bytes` at `to`, except where another core's later write stands.
    void write(const Tensor& tensor, char* to, const char* from, std::uint64_t bytes, double time);

private:
    /// The last write that covered a whole 32-byte block.
    struct Owner {
        std::uint32_t turn;
        float time;
    };
    struct Free {
        void operator()(Owner* owners) const { std::free(owners); }
    };

    std::unique_ptr<Owner[], Free> owners_;
};

}  // namespace evokernel_emu
