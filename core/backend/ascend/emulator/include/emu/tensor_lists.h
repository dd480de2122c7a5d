#pragma once

#include "emu/tensors.h"

// An operator's DYNAMIC input or output reaches its kernel as a table of 64-bit words. The first is the
// offset of the tensors' addresses. Then each tensor has a word of its rank, with the list's length in the
// high half, and its sizes.
namespace AscendC {

template <class T>
class TensorDesc {
public:
    EMU_CALL void SetShapeAddr(uint64_t* shapePtr) { shape_ = shapePtr; }
    EMU_CALL uint64_t GetDim() const { return rank_; }
    EMU_CALL uint64_t GetIndex() const { return index_; }
    EMU_CALL uint64_t GetShape(uint32_t offset) const { return shape_[offset]; }
    EMU_CALL __gm__ T* GetDataPtr() const { return data_; }
    EMU_CALL GlobalTensor<T> GetDataObj() const {
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data_);
        return tensor;
    }

private:
    friend class ListTensorDesc;

    uint64_t* shape_ = nullptr;
    uint64_t rank_ = 0;
    uint64_t index_ = 0;
    T* data_ = nullptr;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    EMU_CALL ListTensorDesc(__gm__ void* data, uint32_t /*length*/ = ~0U, uint32_t /*shapeSize*/ = ~0U) {
        Init(data);
    }

    EMU_CALL void Init(__gm__ void* data, uint32_t /*length*/ = ~0U, uint32_t /*shapeSize*/ = ~0U) {
        words_ = static_cast<const uint64_t*>(data);
    }
    EMU_CALL uint32_t GetSize() const { return static_cast<uint32_t>(words_[1] >> 32); }
    template <class T>
    EMU_CALL __gm__ T* GetDataPtr(uint32_t index) const {
        return reinterpret_cast<T*>(words_[words_[0] / 8 + index]);  // NOLINT(performance-no-int-to-ptr)
    }
    template <class T>
    EMU_CALL void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
        const uint64_t* entry = words_ + 1;
        for (uint32_t earlier = 0; earlier < index; ++earlier) entry += 1 + static_cast<uint32_t>(*entry);
        desc.rank_ = static_cast<uint32_t>(*entry);
        desc.index_ = index;
        desc.data_ = GetDataPtr<T>(index);
        for (uint64_t axis = 0; desc.shape_ != nullptr && axis < desc.rank_; ++axis)
            desc.shape_[axis] = entry[1 + axis];
    }

private:
    const uint64_t* words_ = nullptr;
};

}  // namespace AscendC
