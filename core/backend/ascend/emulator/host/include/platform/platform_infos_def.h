#pragma once

#include <cstdint>

namespace fe {

/// The chip that tiling is done for.
class PlatFormInfos {
public:
    uint32_t GetCoreNum() const { return evokernel_vector_cores; }

    uint32_t evokernel_vector_cores = 48;
    uint64_t evokernel_shared_cache_bytes = uint64_t{192} << 20;
};

}  // namespace fe

namespace evokernel_host {
fe::PlatFormInfos& platform();
}
