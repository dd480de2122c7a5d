#include <array>

#include "tiling/platform/platform_ascendc.h"

fe::PlatFormInfos& evokernel_host::platform() {
    static fe::PlatFormInfos chip;
    return chip;
}

namespace platform_ascendc {

uint32_t PlatformAscendC::CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum,
                                           uint32_t aivCoreNum) const {
    if (aicCoreNum == 0 || aivCoreNum < aicCoreNum) return sliceNum;
    const uint32_t ratio = aivCoreNum / aicCoreNum;
    return (sliceNum + ratio - 1) / ratio;
}

void PlatformAscendC::GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const {
    constexpr uint64_t kKiB = 1024;
    constexpr uint64_t kReservedUnifiedBufferBytes = 256;
    const std::array<uint64_t, 10> sizes{64 * kKiB,
                                         64 * kKiB,
                                         128 * kKiB,
                                         512 * kKiB,
                                         platform_->evokernel_shared_cache_bytes,
                                         192 * kKiB - kReservedUnifiedBufferBytes,
                                         32 * kKiB * kKiB * kKiB,
                                         2 * kKiB,
                                         kKiB,
                                         0};
    size = sizes.at(static_cast<std::size_t>(memType));
}

PlatformAscendC* PlatformAscendCManager::GetInstance() {
    static PlatformAscendC instance(&evokernel_host::platform());
    return &instance;
}

}  // namespace platform_ascendc
