#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"
#include "platform/platform_infos_def.h"

namespace gert {

class TilingContext : public InputContext<StorageShape> {
public:
    using InputContext::InputContext;

    const StorageShape* GetOutputShape(size_t index) const {
        const auto* tensor = evokernel_call.outputs.find(index);
        return tensor == nullptr ? nullptr : &tensor->GetShape();
    }

    ge::graphStatus SetTilingKey(uint64_t tiling_key) {
        evokernel_call.tiling_key = tiling_key;
        return ge::GRAPH_SUCCESS;
    }
    uint64_t GetTilingKey() const { return evokernel_call.tiling_key; }
    ge::graphStatus SetBlockDim(uint32_t block_dim) {
        evokernel_call.blocks = block_dim;
        return ge::GRAPH_SUCCESS;
    }
    uint32_t GetBlockDim() const { return evokernel_call.blocks; }
    ge::graphStatus SetScheduleMode(uint32_t /*schedule_mode*/) { return ge::GRAPH_SUCCESS; }
    ge::graphStatus SetLocalMemorySize(uint32_t /*bytes*/) { return ge::GRAPH_SUCCESS; }  // of later chips
    ge::graphStatus SetNeedAtomic(bool atomic) {
        evokernel_call.needs_atomic = atomic;
        return ge::GRAPH_SUCCESS;
    }
    bool NeedAtomic() const { return evokernel_call.needs_atomic; }
    int32_t GetDeterministic() const { return 0; }

    TilingData* GetRawTilingData() { return &evokernel_call.tiling; }
    template <class T>
    T* GetTilingData() {
        auto* data = GetRawTilingData();
        if (data->GetCapacity() < sizeof(T)) return nullptr;
        data->SetDataSize(sizeof(T));
        return static_cast<T*>(data->GetData());
    }

    size_t* GetWorkspaceSizes(size_t workspace_count) {
        if (workspace_count > std::size(evokernel_call.workspace_bytes)) return nullptr;
        evokernel_call.workspace_count = workspace_count;
        return evokernel_call.workspace_bytes;
    }
    size_t GetWorkspaceNum() const { return evokernel_call.workspace_count; }
    fe::PlatFormInfos* GetPlatformInfo() const { return &evokernel_host::platform(); }

    const void* GetCompileInfo() const { return evokernel_call.compile_info; }
    template <class T>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(GetCompileInfo());
    }
};

}  // namespace gert
