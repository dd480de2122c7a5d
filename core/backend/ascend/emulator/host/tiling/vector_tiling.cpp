#include "tiling/vector_tiling.h"

#include <algorithm>

#include "core/backend/ascend/emulator/host/tiling/conversions.h"
#include "tiling/work_sizes.h"

// Only the shapes matter to the emulated calls. The rounds are filled in as far as a kernel might read them.
namespace AscendC {
namespace {

using evokernel_host::assign;

uint32_t extent(const ge::Shape& shape, size_t axis) { return static_cast<uint32_t>(shape.GetDim(axis)); }

/// How many rows of floats fit in the work space at once.
uint32_t rows_at_once(uint32_t rows, uint32_t length, uint32_t work_bytes) {
    return std::max(1U, std::min(rows, work_bytes / 4 / std::max(1U, length)));
}

template <class Tiling>
Tiling softmax_tiling(const ge::Shape& shape, uint32_t type_size, uint32_t work_bytes) {
    Tiling result;
    result.srcK = result.splitK = extent(shape, shape.GetDimNum() - 1);
    if (result.srcK == 0 || type_size == 0) return result;
    result.srcSize = static_cast<uint32_t>(shape.GetShapeSize());
    result.srcM = result.outMaxM = result.srcSize / result.srcK;
    result.outMaxK = result.reduceK = 32 / type_size;
    result.outMaxSize = result.outMaxM * result.outMaxK;
    result.splitM = result.reduceM = rows_at_once(result.srcM, result.srcK, work_bytes);
    result.splitSize = result.splitM * result.splitK;
    result.reduceSize = result.reduceM * result.reduceK;
    result.rangeM = result.srcM / result.splitM;
    result.tailM = result.srcM % result.splitM;
    result.tailSplitSize = result.tailM * result.splitK;
    result.tailReduceSize = result.tailM * result.reduceK;
    return result;
}

bool is_basic_block(uint32_t rows, uint32_t length, uint32_t type_size) {
    return rows % 8 == 0 && length % 64 == 0 && length < 2048 && length * type_size >= 256;
}

}  // namespace

void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t type_size, uint32_t work,
                       tiling::SoftMaxTiling& result) {
    result = softmax_tiling<tiling::SoftMaxTiling>(shape, type_size, work);
}

void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t type_size, uint32_t work,
                       optiling::SoftMaxTiling& result) {
    assign(result, softmax_tiling<tiling::SoftMaxTiling>(shape, type_size, work));
}

void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t type_size, uint32_t work,
                          tiling::LogSoftMaxTiling& result) {
    result = softmax_tiling<tiling::LogSoftMaxTiling>(shape, type_size, work);
}

void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t type_size, uint32_t work,
                          optiling::LogSoftMaxTiling& result) {
    assign(result, softmax_tiling<tiling::LogSoftMaxTiling>(shape, type_size, work));
}

void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t, uint32_t statistic_size, uint32_t work,
                              tiling::SoftMaxTiling& result, bool, bool, bool) {
    SoftMaxTilingFunc(shape, statistic_size, work, result);
}

void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t, uint32_t statistic_size, uint32_t work,
                              optiling::SoftMaxTiling& result, bool, bool, bool) {
    SoftMaxTilingFunc(shape, statistic_size, work, result);
}

bool IsBasicBlockInSoftMax(tiling::SoftMaxTiling& tiling, uint32_t type_size) {
    return tiling.tailM == 0 && is_basic_block(tiling.splitM, tiling.splitK, type_size);
}

bool IsBasicBlockInSoftMax(optiling::SoftMaxTiling& tiling, uint32_t type_size) {
    return tiling.get_tailM() == 0 && is_basic_block(tiling.get_splitM(), tiling.get_splitK(), type_size);
}

bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t work,
                          uint32_t type_size, tiling::RmsNormTiling& result, bool needs_basic_block) {
    if (shape.GetDimNum() != 3 || original.GetDimNum() != 3 || original.GetShapeSize() <= 0) return false;
    result.bLength = extent(shape, 0);
    result.sLength = extent(shape, 1);
    result.hLength = extent(shape, 2);
    result.originalHLength = extent(original, 2);
    result.reciprocalOfHLength = 1 / static_cast<float>(result.originalHLength);
    const uint32_t rows = result.bLength * result.sLength;
    result.mainBsLength = rows_at_once(rows, result.hLength, work);
    result.mainBsLengthAlign = (result.mainBsLength + 7) / 8 * 8;
    result.mainBshLength = result.mainBsLength * result.hLength;
    result.loopRound = rows / result.mainBsLength;
    result.inputTailPos = result.loopRound * result.mainBshLength;
    result.tailBsLength = rows % result.mainBsLength;
    result.tailBshLength = result.tailBsLength * result.hLength;
    return work >= evokernel_host::least_row_work(shape) && result.hLength * type_size % 32 == 0 &&
           (!needs_basic_block || is_basic_block(rows, result.originalHLength, 4));
}

bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t work,
                          uint32_t type_size, optiling::RmsNormTiling& result, bool needs_basic_block) {
    tiling::RmsNormTiling plain;
    const bool is_possible = GetRmsNormTilingInfo(shape, original, work, type_size, plain, needs_basic_block);
    assign(result, plain);
    return is_possible;
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t work, uint32_t, bool,
                              tiling::LayerNormTiling& result) {
    result.bLength = extent(shape, 0);
    result.sLength = extent(shape, 1);
    result.hLength = extent(shape, 2);
    result.originalHLength = extent(shape, 3);
    result.meanVarSize = result.bLength * result.sLength;
    result.inputXSize = result.meanVarSize * result.hLength;
    result.tmpBufSize = work / 4;
    result.lastDimValueBack = 1 / static_cast<float>(result.originalHLength);
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t work, uint32_t type_size, bool reuses_source,
                              optiling::LayerNormTiling& result) {
    tiling::LayerNormTiling plain;
    GetLayerNormNDTilingInfo(shape, work, type_size, reuses_source, plain);
    assign(result, plain);
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t work, uint32_t, bool, bool,
                              tiling::LayerNormSeparateTiling& result) {
    result.aLength = result.meanVarSize = extent(shape, 0);
    result.rLength = extent(shape, 1);
    result.inputXSize = result.aLength * result.rLength;
    result.tmpBufSize = work / 4;
    result.rValueBack = 1 / static_cast<float>(result.rLength);
}

void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t work, uint32_t type_size, bool reuses_source,
                              bool computes_rstd, optiling::LayerNormSeparateTiling& result) {
    tiling::LayerNormSeparateTiling plain;
    GetLayerNormNDTilingInfo(shape, work, type_size, reuses_source, computes_rstd, plain);
    assign(result, plain);
}

}  // namespace AscendC
