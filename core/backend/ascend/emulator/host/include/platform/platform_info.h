#pragma once

#include "platform/platform_infos_def.h"

namespace fe {

struct OptionalInfos {};
struct OptionalInfo {};

struct PlatformInfo {
    struct {
        std::string short_soc_version;
    } str_info;
};

class PlatformInfoManager {
public:
    static PlatformInfoManager& Instance() {
        static PlatformInfoManager manager;
        return manager;
    }

    uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos& platform_info,
                                              OptionalInfos& /*optional_info*/) const {
        platform_info = evokernel_host::platform();
        return 0;
    }
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& platform_info,
                                              OptionalInfo& /*optional_info*/) const {
        return evokernel_host::platform().GetPlatformRes("version", "Short_SoC_version",
                                                         platform_info.str_info.short_soc_version)
                   ? 0
                   : 1;
    }
};

}  // namespace fe
