#pragma once

// The library's tiling structs, listed once for the host and the device. Every field has four bytes, and
// every struct an even number of them, so both sides agree on the layout.

// clang-format off
#define EMU_FIELDS_TCubeTiling(F)                                                                            \
    F(int32_t, usedCoreNum) F(int32_t, M) F(int32_t, N) F(int32_t, Ka) F(int32_t, Kb)                        \
    F(int32_t, singleCoreM) F(int32_t, singleCoreN) F(int32_t, singleCoreK)                                  \
    F(int32_t, baseM) F(int32_t, baseN) F(int32_t, baseK) F(int32_t, depthA1) F(int32_t, depthB1)            \
    F(int32_t, stepM) F(int32_t, stepN) F(int32_t, isBias) F(int32_t, transLength) F(int32_t, iterateOrder)  \
    F(int32_t, shareMode) F(int32_t, shareL1Size) F(int32_t, shareL0CSize) F(int32_t, shareUbSize)           \
    F(int32_t, batchM) F(int32_t, batchN) F(int32_t, singleBatchM) F(int32_t, singleBatchN)                  \
    F(int32_t, stepKa) F(int32_t, stepKb) F(int32_t, dbL0A) F(int32_t, dbL0B) F(int32_t, dbL0C)              \
    F(int32_t, reserved)

#define EMU_FIELDS_SoftMaxTiling(F)                                                                          \
    F(uint32_t, srcM) F(uint32_t, srcK) F(uint32_t, srcSize) F(uint32_t, outMaxM) F(uint32_t, outMaxK)       \
    F(uint32_t, outMaxSize) F(uint32_t, splitM) F(uint32_t, splitK) F(uint32_t, splitSize)                   \
    F(uint32_t, reduceM) F(uint32_t, reduceK) F(uint32_t, reduceSize) F(uint32_t, rangeM) F(uint32_t, tailM) \
    F(uint32_t, tailSplitSize) F(uint32_t, tailReduceSize)

#define EMU_FIELDS_LogSoftMaxTiling(F) EMU_FIELDS_SoftMaxTiling(F)

#define EMU_FIELDS_RmsNormTiling(F)                                                                          \
    F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength)              \
    F(float, reciprocalOfHLength) F(uint32_t, mainBshLength) F(uint32_t, mainBsLength)                       \
    F(uint32_t, mainBsLengthAlign) F(uint32_t, loopRound) F(uint32_t, inputTailPos)                          \
    F(uint32_t, tailBshLength) F(uint32_t, tailBsLength)

// The fields that both kinds of LayerNorm have for their own rounds.
#define EMU_FIELDS_OF_ROUNDS(F)                                                                              \
    F(uint32_t, inputXSize) F(uint32_t, meanVarSize) F(uint32_t, numberOfTmpBuf)                             \
    F(uint32_t, varianceTmpTensorPos) F(uint32_t, varianceTmpTensorSize) F(uint32_t, tmpBufSize)             \
    F(uint32_t, oneTmpSize) F(uint32_t, firstTmpStartPos) F(uint32_t, secondTmpStartPos)                     \
    F(uint32_t, thirdTmpStartPos) F(uint32_t, loopRound) F(uint32_t, inputRoundSize)                         \
    F(uint32_t, inputTailSize) F(uint32_t, inputTailPos) F(uint32_t, meanVarRoundSize)                       \
    F(uint32_t, meanVarTailSize) F(uint32_t, meanVarTailPos)

#define EMU_FIELDS_LayerNormTiling(F)                                                                        \
    F(uint32_t, bLength) F(uint32_t, sLength) F(uint32_t, hLength) F(uint32_t, originalHLength)              \
    F(uint32_t, meanTmpTensorPos) F(uint32_t, meanTmpTensorSize) EMU_FIELDS_OF_ROUNDS(F)                     \
    F(uint32_t, bshCurLength) F(uint32_t, bsCurLength) F(float, lastDimValueBack)

#define EMU_FIELDS_LayerNormSeparateTiling(F)                                                                \
    F(uint32_t, aLength) F(uint32_t, rLength) F(uint32_t, halfAddRepeatTimes) F(uint32_t, rHeadLength)       \
    F(float, k2Rec) F(float, k2RRec) EMU_FIELDS_OF_ROUNDS(F)                                                 \
    F(uint32_t, arCurLength) F(uint32_t, aCurLength) F(float, rValueBack)

// TopK takes its sizes from its other arguments here.
#define EMU_FIELDS_TopkTiling(F) F(int32_t, tmpLocalSize) F(int32_t, allDataSize)

#define EMU_FIELDS_ConfusionTransposeTiling(F)                                                               \
    F(uint32_t, param0) F(uint32_t, param1) F(uint32_t, param2) F(uint32_t, param3) F(uint32_t, param4)      \
    F(uint32_t, param5) F(uint32_t, param6) F(uint32_t, param7) F(uint32_t, param8) F(uint32_t, param9)      \
    F(uint32_t, param10) F(uint32_t, param11) F(uint32_t, param12) F(uint32_t, param13)                      \
    F(uint32_t, param14) F(uint32_t, param15) F(uint32_t, param16) F(uint32_t, param17)

#define EMU_EACH_TILING(DEFINE)                                                                              \
    DEFINE(TCubeTiling) DEFINE(SoftMaxTiling) DEFINE(LogSoftMaxTiling) DEFINE(RmsNormTiling)                 \
    DEFINE(LayerNormTiling) DEFINE(LayerNormSeparateTiling) DEFINE(TopkTiling)                               \
    DEFINE(ConfusionTransposeTiling)
// clang-format on
