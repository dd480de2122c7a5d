#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

// Host code relies on the real header for these.
// NOLINTBEGIN(google-global-names-in-headers, misc-unused-using-decls)
using std::map;
using std::string;
using std::vector;
// NOLINTEND(google-global-names-in-headers, misc-unused-using-decls)

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

/// The chip that tiling is done for.
class PlatFormInfos {
public:
    uint32_t GetCoreNum() const { return evokernel_vector_cores; }

    uint32_t GetCoreNumByType(const std::string& core_type) const {
        return GetCoreNum() / (core_type == "VectorCore" ? 1 : 2);
    }
    void GetLocalMemSize(const LocalMemType& mem_type, uint64_t& size);
    /// It knows the chip's family and its counts of cores.
    bool GetPlatformRes(const std::string& label, const std::string& key, std::string& value) const;
    bool GetPlatformResWithLock(const std::string& label, const std::string& key, std::string& value) const {
        return GetPlatformRes(label, key, value);
    }

    uint32_t evokernel_vector_cores = 48;
    uint64_t evokernel_shared_cache_bytes = uint64_t{192} << 20;
    std::string evokernel_family = "ascend910b";
};

}  // namespace fe

namespace evokernel_host {
fe::PlatFormInfos& platform();
}
