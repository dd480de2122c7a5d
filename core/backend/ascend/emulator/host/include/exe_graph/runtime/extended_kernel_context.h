#pragma once

#include "exe_graph/runtime/runtime_attrs.h"
#include "exe_graph/runtime/tensor.h"

namespace evokernel_host {
struct Call;
}

namespace gert {

class AnchorInstanceInfo {
public:
    size_t GetInstanceNum() const { return evokernel_count; }
    size_t GetInstanceStart() const { return evokernel_start; }

    size_t evokernel_start = 0;
    size_t evokernel_count = 0;
};

/// What all contexts share. A plain index counts the tensors that were given, so an optional input that is
/// absent shifts those after it; an `ir_index` counts the inputs of the definition.
class ExtendedKernelContext {
public:
    explicit ExtendedKernelContext(evokernel_host::Call& call) : evokernel_call(call) {}

    const CompileTimeTensorDesc* GetInputDesc(size_t index) const;
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const;
    const CompileTimeTensorDesc* GetOptionalInputDesc(size_t ir_index) const {
        return GetDynamicInputDesc(ir_index, 0);
    }
    const CompileTimeTensorDesc* GetRequiredInputDesc(size_t ir_index) const {
        return GetDynamicInputDesc(ir_index, 0);
    }
    const CompileTimeTensorDesc* GetDynamicInputDesc(size_t ir_index, size_t relative_index) const {
        return GetInputDesc(evokernel_index(ir_index, relative_index));
    }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir_index) const;
    size_t GetComputeNodeInputNum() const;
    size_t GetComputeNodeOutputNum() const;
    const RuntimeAttrs* GetAttrs() const;
    const char* GetNodeType() const;
    const char* GetNodeName() const { return GetNodeType(); }

protected:
    /// Out of range if there is no such tensor.
    size_t evokernel_index(size_t ir_index, size_t relative_index) const;
    Tensor* evokernel_input(size_t index) const;
    Tensor* evokernel_output(size_t index) const;

    evokernel_host::Call& evokernel_call;
};

/// The ways to ask for an input, in a context whose shapes are of type `ShapeType`.
template <class ShapeType>
class InputContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    const ShapeType* GetInputShape(size_t index) const;
    const ShapeType* GetOptionalInputShape(size_t ir_index) const {
        return GetDynamicInputShape(ir_index, 0);
    }
    const ShapeType* GetRequiredInputShape(size_t ir_index) const {
        return GetDynamicInputShape(ir_index, 0);
    }
    const ShapeType* GetDynamicInputShape(size_t ir_index, size_t relative_index) const {
        return GetInputShape(evokernel_index(ir_index, relative_index));
    }
    const Tensor* GetInputTensor(size_t index) const { return evokernel_input(index); }
    const Tensor* GetOptionalInputTensor(size_t ir_index) const { return GetDynamicInputTensor(ir_index, 0); }
    const Tensor* GetRequiredInputTensor(size_t ir_index) const { return GetDynamicInputTensor(ir_index, 0); }
    const Tensor* GetDynamicInputTensor(size_t ir_index, size_t relative_index) const {
        return GetInputTensor(evokernel_index(ir_index, relative_index));
    }
};

template <>
const Shape* InputContext<Shape>::GetInputShape(size_t index) const;
template <>
const StorageShape* InputContext<StorageShape>::GetInputShape(size_t index) const;

}  // namespace gert
