#pragma once

#include <cstdint>
#include <type_traits>

#include "lib/tiling_fields.h"

// These names are global in CANN too. The configuration picks among implementations of the same product, so
// it changes only the modelled time.

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum class BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };

enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

/// Kernels give its first fields by their order.
struct MatmulConfig {
    bool doNorm = false;
    bool doBasicBlock = false;
    bool doMultiDataLoad = false;
    uint32_t basicM = 0;
    uint32_t basicN = 0;
    uint32_t basicK = 0;
    bool intrinsicsCheck = false;
    bool isNBatch = false;
    bool enVecND2NZ = false;
    bool doSpecialBasicBlock = false;
    uint32_t doMTE2Preload = 0;
    uint32_t singleCoreM = 0;
    uint32_t singleCoreN = 0;
    uint32_t singleCoreK = 0;
    uint32_t stepM = 0;
    uint32_t stepN = 0;
    uint32_t baseMN = 0;
    uint32_t singleCoreMN = 0;
    bool enUnitFlag = true;
    bool isPerTensor = false;
    bool hasAntiQuantOffset = false;
    bool doIBShareNorm = false;
    bool doSpecialMDL = false;
    bool enableInit = true;
    BatchMode batchMode = BatchMode::NONE;
    bool enableEnd = true;
    bool enableGetTensorC = true;
    bool enableSetOrgShape = true;
    bool enableSetBias = true;
    bool enableSetTail = true;
    bool enableQuantVector = true;
    bool enableSetDefineData = true;
    IterateOrder iterateOrder = IterateOrder::UNDEF;  ///< only a scheduleType would read it
};

struct MatmulShapeParams {
    uint32_t singleCoreM;
    uint32_t singleCoreN;
    uint32_t singleCoreK;
    uint32_t basicM;
    uint32_t basicN;
    uint32_t basicK;
};

struct MatmulQuantParams {
    bool isPerTensor;
    bool hasAntiQuantOffset;
};

struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH;
};

struct MatmulFuncParams {
    bool intrinsicsCheck;
    bool enVecND2NZ;
    bool enableDoubleCache;
    bool enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse = true;
    bool enableUBReuse;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define EMU_STATIC_FIELD(TYPE, NAME) TYPE NAME = -1;
/// A tiling that the compiler knows. What it leaves at -1 comes from the one that is passed at run time.
struct MatmulApiStaticTiling {
    EMU_FIELDS_TCubeTiling(EMU_STATIC_FIELD) MatmulConfig cfg;
};
#undef EMU_STATIC_FIELD

template <MatmulConfigMode configMode, class... Parameters>
constexpr MatmulConfig GetMMConfig(const Parameters&... parameters) {
    constexpr bool kIsMdl =
        configMode == MatmulConfigMode::CONFIG_MDL || configMode == MatmulConfigMode::CONFIG_SPECIALMDL;
    MatmulConfig config{.doNorm = !kIsMdl, .doMultiDataLoad = kIsMdl, .enUnitFlag = !kIsMdl};
    [[maybe_unused]] const auto take = [&]<class T>([[maybe_unused]] const T& given) {
        if constexpr (std::is_same_v<T, MatmulShapeParams>) {
            config.singleCoreM = given.singleCoreM, config.singleCoreN = given.singleCoreN,
            config.singleCoreK = given.singleCoreK;
            config.basicM = given.basicM, config.basicN = given.basicN, config.basicK = given.basicK;
        }
    };
    (take(parameters), ...);
    return config;
}

#define EMU_UNUSED [[maybe_unused]]
constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, EMU_UNUSED bool batchLoop = false,
                                       EMU_UNUSED bool isVecND2NZ = false,
                                       EMU_UNUSED BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                       EMU_UNUSED bool isMsgReuse = true,
                                       EMU_UNUSED IterateOrder iterateOrder = IterateOrder::UNDEF,
                                       EMU_UNUSED ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                                       bool enUnitFlag = true, EMU_UNUSED bool enableMixDualMaster = false,
                                       EMU_UNUSED BatchOutMode bmmOutMode = BatchOutMode::SINGLE_BATCH) {
    return {.doNorm = true, .intrinsicsCheck = intrinsicsLimit, .enUnitFlag = enUnitFlag};
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, EMU_UNUSED bool batchLoop = false,
                                    EMU_UNUSED uint32_t doMTE2Preload = 0, EMU_UNUSED bool isVecND2NZ = false,
                                    EMU_UNUSED bool isPerTensor = false,
                                    EMU_UNUSED bool hasAntiQuantOffset = false, bool enUnitFlag = false,
                                    EMU_UNUSED bool isMsgReuse = true, EMU_UNUSED bool enableUBReuse = true,
                                    EMU_UNUSED bool enableL1CacheUB = false,
                                    EMU_UNUSED bool enableMixDualMaster = false,
                                    EMU_UNUSED bool enableKdimReorderLoad = false) {
    return {.doMultiDataLoad = true, .intrinsicsCheck = intrinsicsLimit, .enUnitFlag = enUnitFlag};
}

constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK,
                                      bool intrinsicsLimit = false, EMU_UNUSED bool batchLoop = false,
                                      EMU_UNUSED BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
    return {false, true, false, basicM, basicN, basicK, intrinsicsLimit};
}
#undef EMU_UNUSED

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
