#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"
#include "exe_graph/runtime/tiling_data.h"
#include "platform/platform_infos_def.h"

namespace gert {

class TilingContext : public InputContext<StorageShape> {
public:
    using InputContext::InputContext;

    const StorageShape* GetOutputShape(size_t index) const;

    ge::graphStatus SetTilingKey(uint64_t tiling_key);
    uint64_t GetTilingKey() const;
    ge::graphStatus SetBlockDim(uint32_t block_dim);
    uint32_t GetBlockDim() const;
    ge::graphStatus SetScheduleMode(uint32_t /*schedule_mode*/) { return ge::GRAPH_SUCCESS; }
    ge::graphStatus SetNeedAtomic(bool atomic);
    bool NeedAtomic() const;
    int32_t GetDeterministic() const { return 0; }

    TilingData* GetRawTilingData();
    template <class T>
    T* GetTilingData() {
        auto* data = GetRawTilingData();
        if (data->GetCapacity() < sizeof(T)) return nullptr;
        data->SetDataSize(sizeof(T));
        return static_cast<T*>(data->GetData());
    }

    size_t* GetWorkspaceSizes(size_t workspace_count);
    size_t GetWorkspaceNum() const;
    fe::PlatFormInfos* GetPlatformInfo() const { return &evokernel_host::platform(); }

    const void* GetCompileInfo() const;
    template <class T>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(GetCompileInfo());
    }
};

}  // namespace gert
