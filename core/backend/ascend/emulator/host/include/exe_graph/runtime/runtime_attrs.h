#pragma once

#include <cstdint>
#include <vector>

#include "exe_graph/runtime/continuous_vector.h"

namespace gert {

/// Attributes are found by position, and nothing checks the type that one is read as.
class RuntimeAttrs {
public:
    template <class T>
    const T* GetAttrPointer(size_t index) const {
        return static_cast<const T*>(index < GetAttrNum() ? evokernel_values[index] : nullptr);
    }
    const int64_t* GetInt(const size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(const size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(const size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(const size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<int64_t>* GetListInt(const size_t index) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const TypedContinuousVector<float>* GetListFloat(const size_t index) const {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    size_t GetAttrNum() const { return evokernel_values.size(); }

    std::vector<const void*> evokernel_values;
};

}  // namespace gert
