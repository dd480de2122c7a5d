#pragma once

#include <cstdint>

// These names are global in CANN too. The configuration picks among implementations of the same product, so
// the emulator accepts it and does not act on it.

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };

struct MatmulConfig {
    bool doNorm;
    bool doBasicBlock;
    bool doMultiDataLoad;
    uint32_t basicM;
    uint32_t basicN;
    uint32_t basicK;
    bool intrinsicsCheck;
};

#define EMU_UNUSED [[maybe_unused]]
constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, EMU_UNUSED bool batchLoop = false,
                                       EMU_UNUSED bool isVecND2NZ = false,
                                       EMU_UNUSED BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                       EMU_UNUSED bool isMsgReuse = true,
                                       EMU_UNUSED IterateOrder iterateOrder = IterateOrder::UNDEF,
                                       EMU_UNUSED ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                                       EMU_UNUSED bool enUnitFlag = true,
                                       EMU_UNUSED bool enableMixDualMaster = false,
                                       EMU_UNUSED BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH) {
    return {true, false, false, 0, 0, 0, intrinsicsLimit};
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, EMU_UNUSED bool batchLoop = false,
                                    EMU_UNUSED uint32_t doMTE2Preload = 0, EMU_UNUSED bool isVecND2NZ = false,
                                    EMU_UNUSED bool isPerTensor = false,
                                    EMU_UNUSED bool hasAntiQuantOffset = false,
                                    EMU_UNUSED bool enUnitFlag = false, EMU_UNUSED bool isMsgReuse = true,
                                    EMU_UNUSED bool enableUBReuse = true,
                                    EMU_UNUSED bool enableL1CacheUB = false,
                                    EMU_UNUSED bool enableMixDualMaster = false,
                                    EMU_UNUSED bool enableKdimReorderLoad = false) {
    return {false, false, true, 0, 0, 0, intrinsicsLimit};
}

constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK,
                                      bool intrinsicsLimit = false, EMU_UNUSED bool batchLoop = false,
                                      EMU_UNUSED BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
    return {false, true, false, basicM, basicN, basicK, intrinsicsLimit};
}
#undef EMU_UNUSED

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
