#include "tiling/work_sizes.h"

#include <algorithm>

namespace evokernel_host {
namespace {

constexpr int64_t kRepeatBytes = 256;
// On hardware, a SoftMax of 64 KiB rows fits beside its source and result, so it needs less than a row.
constexpr int64_t kRowPieceBytes = 32 << 10;

uint32_t whole_repeats(int64_t bytes) {
    const int64_t repeats =
        std::clamp<int64_t>((bytes + kRepeatBytes - 1) / kRepeatBytes, 1, UINT32_MAX / kRepeatBytes);
    return static_cast<uint32_t>(repeats * kRepeatBytes);
}

}  // namespace

void elementwise_work(int64_t elements, uint32_t type_size, uint32_t& most, uint32_t& least) {
    most = whole_repeats(elements * type_size);
    least = kRepeatBytes;
}

uint32_t least_row_work(const ge::Shape& shape) {
    return whole_repeats(std::min(shape.GetDim(shape.GetDimNum() - 1) * 4, kRowPieceBytes));
}

uint32_t most_row_work(const ge::Shape& shape) { return whole_repeats(shape.GetShapeSize() * 4); }

}  // namespace evokernel_host

namespace AscendC {

uint32_t GetGeluMaxTmpSize(const ge::Shape& srcShape, uint32_t typeSize) {
    return evokernel_host::whole_repeats(srcShape.GetShapeSize() * typeSize);
}

uint32_t GetGeluMinTmpSize(const ge::Shape& /*srcShape*/, uint32_t /*typeSize*/) {
    return evokernel_host::kRepeatBytes;
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                               uint32_t& maxValue, uint32_t& minValue) {
    // The fourth extent is the row's length without its padding.
    const ge::Shape stored({srcShape.GetDim(0), srcShape.GetDim(1), srcShape.GetDim(2)});
    GetRmsNormMaxMinTmpSize(stored, typeSize, maxValue, minValue);
}

}  // namespace AscendC
