#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"

namespace gert {

template <class T>
class Range {
public:
    Range(T* least, T* most) : least_(least), most_(most) {}

    T* GetMin() const { return least_; }
    T* GetMax() const { return most_; }
    void SetMin(T* least) { least_ = least; }
    void SetMax(T* most) { most_ = most; }

private:
    T* least_;
    T* most_;
};

/// Ranges are inferred only in a graph, so a function that takes this is never called.
class InferShapeRangeContext : public ExtendedKernelContext {
public:
    const Range<Shape>* GetInputShapeRange(size_t /*index*/) const { return nullptr; }
    Range<Shape>* GetOutputShapeRange(size_t /*index*/) { return nullptr; }
};

}  // namespace gert
