#pragma once

#include <cstddef>

namespace gert {

class ContinuousVector {
public:
    size_t GetSize() const { return evokernel_size; }
    size_t GetCapacity() const { return evokernel_size; }
    const void* GetData() const { return evokernel_data; }
    void* MutableData() { return evokernel_data; }

    // As on the real class, the first word is a count and not an element.
    size_t evokernel_size = 0;
    void* evokernel_data = nullptr;
};

template <class T>
class TypedContinuousVector : private ContinuousVector {
public:
    using ContinuousVector::GetCapacity;
    using ContinuousVector::GetSize;
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
    T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

}  // namespace gert
