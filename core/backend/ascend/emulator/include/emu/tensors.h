#pragma once

#include "emu/language.h"

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

namespace AscendC {

// clang-format off
enum class TPosition : uint8_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM,
    C2PIPE2GM, C2PIPE2LOCAL, MAX
};
// clang-format on
using QuePosition = TPosition;

}  // namespace AscendC

namespace evokernel_emu {

EMU_CALL constexpr Space space_of(AscendC::TPosition position) {
    using enum AscendC::TPosition;
    switch (position) {
        case A1:
        case B1:
        case C1:
        case SPM:
        case TSCM: return Space::L1;
        case A2: return Space::L0A;
        case B2: return Space::L0B;
        case CO1: return Space::L0C;
        case C2: return Space::Bias;
        case C2PIPE2GM:
        case C2PIPE2LOCAL: return Space::Scales;
        default: return Space::Unified;
    }
}

}  // namespace evokernel_emu

namespace AscendC {

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC };
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };
using TTagType = int32_t;
constexpr int K_MAX_DIM = 8;

struct ShapeInfo {
    // NOLINTNEXTLINE(modernize-use-equals-default): every tensor has one, so it stays unfilled
    EMU_CALL ShapeInfo() {}
    ShapeInfo(const uint8_t inputShapeDim, const uint32_t inputShape[], const uint8_t inputOriginalShapeDim,
              const uint32_t inputOriginalShape[], const DataFormat inputFormat)
        : shapeDim(inputShapeDim), originalShapeDim(inputOriginalShapeDim), dataFormat(inputFormat) {
        for (int i = 0; i < shapeDim; ++i) shape[i] = inputShape[i];
        for (int i = 0; i < originalShapeDim; ++i) originalShape[i] = inputOriginalShape[i];
    }
    ShapeInfo(const uint8_t inputShapeDim, const uint32_t inputShape[],
              const DataFormat inputFormat = DataFormat::ND)
        : ShapeInfo(inputShapeDim, inputShape, inputShapeDim, inputShape, inputFormat) {}

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM];
    uint32_t originalShape[K_MAX_DIM];
    DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo& shapeInfo) {
    int size = 1;
    for (int i = 0; i < shapeInfo.shapeDim; ++i) size *= static_cast<int>(shapeInfo.shape[i]);
    return size;
}

template <class T>
class GlobalTensor {
public:
    using PrimType = T;

    EMU_CALL void SetGlobalBuffer(__gm__ T* buffer, uint64_t bufferSize) {
        data_ = buffer;
        size_ = bufferSize;
    }
    EMU_CALL void SetGlobalBuffer(__gm__ T* buffer) { SetGlobalBuffer(buffer, 0); }
    EMU_CALL const __gm__ T* GetPhyAddr() const { return data_; }
    EMU_CALL __gm__ T* GetPhyAddr(const uint64_t offset) const { return data_ + offset; }
    EMU_CALL uint64_t GetSize() const { return size_; }

    EMU_CALL T GetValue(const uint64_t offset) const {
        return *static_cast<const T*>(evokernel_emu::load_global(data_ + offset, sizeof(T)));
    }
    EMU_CALL void SetValue(const uint64_t offset, T value) {
        *static_cast<T*>(evokernel_emu::store_global(data_ + offset, sizeof(T))) = value;
    }
    EMU_CALL __gm__ T& operator()(const uint64_t offset) const {
        return *static_cast<T*>(evokernel_emu::refer_to_global(data_ + offset, sizeof(T)));
    }

    EMU_CALL GlobalTensor operator[](const uint64_t offset) const {
        GlobalTensor rest;
        rest.SetGlobalBuffer(data_ + offset, size_ - offset);
        rest.evokernel_emu_bypasses_l2 = evokernel_emu_bypasses_l2;
        return rest;
    }

    template <class CAST_T>
    EMU_CALL GlobalTensor<CAST_T> ReinterpretCast() const {
        GlobalTensor<CAST_T> other;
        other.SetGlobalBuffer(reinterpret_cast<CAST_T*>(data_), size_ * sizeof(T) / sizeof(CAST_T));
        other.evokernel_emu_bypasses_l2 = evokernel_emu_bypasses_l2;
        return other;
    }
    void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = shapeInfo; }
    ShapeInfo GetShapeInfo() const { return shape_; }
    template <CacheRwMode rwMode = CacheRwMode::RW>
    EMU_CALL void SetL2CacheHint(CacheMode mode) {
        evokernel_emu_bypasses_l2 = mode == CacheMode::CACHE_MODE_DISABLE;
    }

    bool evokernel_emu_bypasses_l2 = false;  // a reserved name, which candidates may not spell

private:
    T* data_ = nullptr;
    uint64_t size_ = 0;
    ShapeInfo shape_;
};

template <class T>
class LocalTensor {
public:
    using PrimType = T;

    LocalTensor() = default;
    EMU_CALL LocalTensor(TPosition pos, uint32_t addr, uint32_t tileSize)
        : LocalTensor(evokernel_emu::place_at(evokernel_emu::space_of(pos), addr, tileSize * sizeof(T)),
                      pos) {}
    EMU_CALL LocalTensor(evokernel_emu::Local place, TPosition pos)
        : evokernel_emu_place(place), bytes_(place.bytes), position_(pos) {}
    template <class Address>
    EMU_CALL void SetAddr(const Address& /*address*/) {
        evokernel_emu::lack("LocalTensor::SetAddr");
    }

    EMU_CALL T GetValue(const uint32_t index) const {
        return *static_cast<const T*>(
            evokernel_emu::load_local(evokernel_emu_place, index * sizeof(T), sizeof(T)));
    }
    template <class T1>
    EMU_CALL void SetValue(const uint32_t index, const T1 value) const {
        (*this)(index) = static_cast<T>(value);
    }
    EMU_CALL __ubuf__ T& operator()(const uint32_t offset) const {
        return *static_cast<T*>(
            evokernel_emu::store_local(evokernel_emu_place, offset * sizeof(T), sizeof(T)));
    }
    EMU_CALL uint64_t GetPhyAddr() const { return GetPhyAddr(0); }
    EMU_CALL uint64_t GetPhyAddr(const uint32_t offset) const {
        return reinterpret_cast<uint64_t>(evokernel_emu::expose(evokernel_emu_place)) + offset * sizeof(T);
    }

    EMU_CALL LocalTensor operator[](const uint32_t offset) const {
        const uint32_t skipped = offset * sizeof(T);
        const uint32_t room = evokernel_emu_place.bytes;
        LocalTensor rest({evokernel_emu_place.data + static_cast<int32_t>(skipped),
                          room - (skipped < room ? skipped : room), evokernel_emu_place.space},
                         position_);
        rest.bytes_ = bytes_ - skipped;
        return rest;
    }
    template <class CAST_T>
    EMU_CALL LocalTensor<CAST_T> ReinterpretCast() const {
        LocalTensor<CAST_T> other(evokernel_emu_place, position_);
        other.SetBufferLen(bytes_);
        return other;
    }
    template <class T1>
    EMU_CALL void SetAddrWithOffset(LocalTensor<T1>& src, uint32_t offset) {
        *this = src[offset].template ReinterpretCast<T>();
    }

    EMU_CALL int32_t GetPosition() const { return static_cast<int32_t>(position_); }
    EMU_CALL uint32_t GetSize() const { return bytes_ / sizeof(T); }
    EMU_CALL void SetSize(const uint32_t size) { bytes_ = size * sizeof(T); }
    EMU_CALL uint32_t GetLength() const { return bytes_; }
    EMU_CALL void SetBufferLen(uint32_t dataLen) { bytes_ = dataLen; }
    void SetShapeInfo(const ShapeInfo& shapeInfo) { shape_ = shapeInfo; }
    ShapeInfo GetShapeInfo() const { return shape_; }

    /// `dst = src0 + src1` and the like, over the whole of `dst`.
    template <class Expression, class = typename Expression::IsTensorExpression>
    EMU_CALL void operator=(const Expression& expression) {
        expression.evaluate_into(*this);
    }

    evokernel_emu::Local evokernel_emu_place;

private:
    uint32_t bytes_ = 0;  // as the kernel declares it, which limits nothing
    TPosition position_ = TPosition::VECCALC;
    ShapeInfo shape_;
};

}  // namespace AscendC

namespace evokernel_emu {

template <class T>
EMU_CALL const Local* at(const AscendC::LocalTensor<T>& tensor) {
    return &tensor.evokernel_emu_place;
}

}  // namespace evokernel_emu
