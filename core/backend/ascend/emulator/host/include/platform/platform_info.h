#pragma once

#include "platform/platform_infos_def.h"

namespace fe {

struct OptionalInfos {};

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
};

}  // namespace fe
