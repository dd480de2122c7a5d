#include <array>

#include "tiling/platform/platform_ascendc.h"

fe::PlatFormInfos& evokernel_host::platform() {
    static fe::PlatFormInfos chip;
    return chip;
}

namespace fe {

void PlatFormInfos::GetLocalMemSize(const LocalMemType& mem_type, uint64_t& size) {
    platform_ascendc::PlatformAscendC(this).GetCoreMemSize(
        static_cast<platform_ascendc::CoreMemType>(mem_type), size);
    if (mem_type == LocalMemType::UB) size = 192 << 10;  // with what Ascend C keeps for itself
}

bool PlatFormInfos::GetPlatformRes(const std::string& /*label*/, const std::string& key,
                                   std::string& value) const {
    if (key == "Short_SoC_version")
        value = evokernel_family == "ascend910b" ? "Ascend910B" : "Ascend910_93";
    else if (key == "ai_core_cnt" || key == "cube_core_cnt" || key == "vector_core_cnt")
        value = std::to_string(GetCoreNum() / (key == "vector_core_cnt" ? 1 : 2));
    else
        return false;
    return true;
}

}  // namespace fe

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
