#pragma once

#include "emu/copies.h"

// Blocks and cores, workspaces, the data cache, and debugging.

// clang-format off
enum KernelMetaType {
    KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_AIC_ONLY, KERNEL_TYPE_MIX_AIV_1_0, KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1, KERNEL_TYPE_MIX_AIC_1_2, KERNEL_TYPE_AICORE, KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE, KERNEL_TYPE_MIX_VECTOR_CORE, KERNEL_TYPE_MAX
};
// clang-format on

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

EMU_CALL void DeclareKernelType(KernelMetaType type) {
    if (type <= KERNEL_TYPE_MIX_AIC_1_2)
        evokernel_emu::declare_type(static_cast<evokernel_emu::KernelType>(type));
}

EMU_CALL int64_t GetBlockIdx() { return evokernel_emu::block_index(); }
EMU_CALL int64_t GetBlockNum() { return evokernel_emu::block_count(); }
EMU_CALL int64_t GetTaskRatio() { return evokernel_emu::cores_per_block(); }
EMU_CALL int64_t GetTaskRation() { return GetTaskRatio(); }
EMU_CALL int64_t GetSubBlockNum() { return GetTaskRatio(); }
EMU_CALL int64_t GetSubBlockIdx() { return GetBlockIdx() % GetTaskRatio(); }
EMU_CALL constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
EMU_CALL void GetArchVersion(uint32_t& coreVersion) { coreVersion = __CCE_AICORE__; }
/// The device's counter ticks at 50 MHz.
EMU_CALL int64_t GetSystemCycle() { return evokernel_emu::elapsed_cycles() / 36; }
EMU_CALL void InitSocState() { SetAtomicNone(); }

template <bool isAIVOnly = true>
EMU_CALL void SyncAll() {
    evokernel_emu::wait_for_cores(0, !isAIVOnly);
}

template <bool isAIVOnly = true>
EMU_CALL void SyncAll(const GlobalTensor<int32_t>& /*gmWorkspace*/,
                      const LocalTensor<int32_t>& /*ubWorkspace*/, const int32_t usedCores = 0) {
    evokernel_emu::wait_for_cores(usedCores, false);
}

template <bool isAIVOnly = true>
EMU_CALL void IBSet(const GlobalTensor<int32_t>& /*gmWorkspace*/, const LocalTensor<int32_t>& /*ubWorkspace*/,
                    int32_t blockIdx, int32_t eventID) {
    evokernel_emu::post_signal(blockIdx, eventID);
}

template <bool isAIVOnly = true>
EMU_CALL void IBWait(const GlobalTensor<int32_t>& /*gmWorkspace*/,
                     const LocalTensor<int32_t>& /*ubWorkspace*/, int32_t blockIdx, int32_t eventID) {
    evokernel_emu::take_signal("IBWait", blockIdx, eventID);
}

// These let the blocks take turns, in order.
EMU_CALL void InitDetermineComputeWorkspace(GlobalTensor<int32_t>& /*gmWorkspace*/,
                                            LocalTensor<int32_t>& /*ubWorkspace*/) {}
EMU_CALL void NotifyNextBlock(GlobalTensor<int32_t>& /*gmWorkspace*/, LocalTensor<int32_t>& /*ubWorkspace*/) {
    evokernel_emu::post_signal(GetBlockIdx() + 1, -1);
}
EMU_CALL void WaitPreBlock(GlobalTensor<int32_t>& /*gmWorkspace*/, LocalTensor<int32_t>& /*ubWorkspace*/) {
    if (GetBlockIdx() > 0) evokernel_emu::take_signal("WaitPreBlock", GetBlockIdx(), -1);
}

EMU_CALL void SetSysWorkspaceForce(GM_ADDR workspace) { evokernel_emu::system_workspace() = workspace; }
/// Does nothing where the framework has set it.
EMU_CALL void SetSysWorkspace(GM_ADDR workspace) {
    if (evokernel_emu::system_workspace() == nullptr) SetSysWorkspaceForce(workspace);
}

// What a launch and a kernel's `__kfc_workspace__` are rewritten to.
template <class Kernel>
auto EmuLaunch(Kernel kernel, uint32_t blocks, const void* control, void* stream) {
    return evokernel_emu::launch(kernel, blocks, control, stream);
}
EMU_CALL GM_ADDR EmuSplitWorkspace(GM_ADDR whole) { return evokernel_emu::split_workspace(whole); }

/// The system keeps the first 16 MiB of an operator's workspace.
EMU_CALL GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
    uint8_t* whole = evokernel_emu::system_workspace();
    return (whole != nullptr ? whole : workspace) + (16 << 20);
}

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

template <class T, CacheLine entireType, DcciDst dcciDst = DcciDst::CACHELINE_ALL>
EMU_CALL void DataCacheCleanAndInvalid(const GlobalTensor<T>& dst) {
    evokernel_emu::flush_data_cache(entireType == CacheLine::SINGLE_CACHE_LINE ? dst.GetPhyAddr() : nullptr);
}

// These only tune or order what the emulator does at once.
template <class T, CacheLine entireType, DcciDst dcciDst>
EMU_CALL void DataCacheCleanAndInvalid(const LocalTensor<T>& /*dst*/) {}
template <class T>
EMU_CALL void DataCachePreload(const GlobalTensor<uint64_t>& /*src*/, const T /*cacheOffset*/) {}
EMU_CALL void ICachePreLoad(const int64_t /*preFetchLen*/) {}
template <MemDsbT arg0>
EMU_CALL void DataSyncBarrier() {}

}  // namespace AscendC

namespace evokernel_emu {

template <class T>
EMU_CALL auto printable(T value) {
    if constexpr (__is_same(T, bfloat16_t))
        return widen_bfloat16(value.evokernel_emu_bits);
    else if constexpr (__is_same(T, Half))
        return static_cast<float>(value);
    else
        return value;
}

/// Not watched, since a device orders its own dumps.
template <class T>
[[gnu::no_sanitize_thread]] void dump(const T* values, uint32_t tag, uint32_t count) {
    print("DumpTensor: desc=%u", tag);
    for (uint32_t i = 0; i < count; ++i) print(" %g", static_cast<double>(printable(values[i])));
    print("\n");
}

}  // namespace evokernel_emu

namespace AscendC {

template <class... Args>
EMU_CALL void printf(__gm__ const char* fmt, Args&&... args) {
    evokernel_emu::print(fmt, evokernel_emu::printable(args)...);
}

template <class... Args>
EMU_CALL void PRINTF(__gm__ const char* fmt, Args&&... args) {
    AscendC::printf(fmt, args...);
}

template <class T>
EMU_CALL void DumpTensor(const LocalTensor<T>& tensor, uint32_t desc, uint32_t dumpSize,
                         const ShapeInfo& = {}) {
    const auto& place = tensor.evokernel_emu_place;
    evokernel_emu::dump(
        place.space == evokernel_emu::Space::Unified ? &tensor(0) : reinterpret_cast<const T*>(place.data),
        desc, dumpSize);
}

template <class T>
EMU_CALL void DumpTensor(const GlobalTensor<T>& tensor, uint32_t desc, uint32_t dumpSize,
                         const ShapeInfo& = {}) {
    evokernel_emu::dump(tensor.GetPhyAddr(), desc, dumpSize);
}

EMU_CALL void Trap() { evokernel_emu::trap(nullptr); }

template <class... Args>
EMU_CALL void AssertImpl(bool holds, const char* text, Args&&... message) {
    if (holds) return;
    if constexpr (sizeof...(message) > 0) AscendC::printf(message...);
    evokernel_emu::trap(text);
}

}  // namespace AscendC

EMU_CALL __gm__ uint8_t* GetSysWorkSpacePtr() { return evokernel_emu::system_workspace(); }
EMU_CALL int64_t get_block_idx() { return AscendC::GetBlockIdx() / AscendC::GetTaskRatio(); }
EMU_CALL int64_t get_block_num() { return AscendC::GetBlockNum(); }

namespace evokernel_emu {
/// A variable that the real compiler provides. A kernel's own of the same name hides it.
template <int64_t (*kRead)()>
struct BuiltIn {
    EMU_CALL operator int64_t() const { return kRead(); }
};
}  // namespace evokernel_emu
// NOLINTBEGIN(readability-identifier-naming)
constexpr evokernel_emu::BuiltIn<get_block_idx> block_idx;
constexpr evokernel_emu::BuiltIn<get_block_num> block_num;
// NOLINTEND(readability-identifier-naming)

constexpr int32_t g_coreType = evokernel_emu::kIsCubeHalf ? AscendC::AIC : AscendC::AIV;
#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define KERNEL_TASK_TYPE_DEFAULT(type) AscendC::DeclareKernelType(type)
#define KERNEL_TASK_TYPE(key, type) \
    if (TILING_KEY_IS(key)) AscendC::DeclareKernelType(type)

// The first two vanish in a build for the device.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ascendc_assert(expr, ...) AscendC::AssertImpl(expr, #expr, ##__VA_ARGS__)
#ifndef assert
#define assert ascendc_assert
#endif
