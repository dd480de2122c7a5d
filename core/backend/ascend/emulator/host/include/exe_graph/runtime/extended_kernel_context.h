#pragma once

#include "exe_graph/runtime/runtime_attrs.h"
#include "exe_graph/runtime/tensor.h"
#include "exe_graph/runtime/tiling_data.h"

namespace gert {

class AnchorInstanceInfo {
public:
    size_t GetInstanceNum() const { return evokernel_count; }
    size_t GetInstanceStart() const { return evokernel_start; }

    size_t evokernel_start = 0;
    size_t evokernel_count = 0;
};

}  // namespace gert

namespace evokernel_host {

/// Not a container, which each project's build would have to instantiate.
template <class T>
struct Items {
    T* find(size_t index) const { return index < count ? first + index : nullptr; }

    T* first = nullptr;
    size_t count = 0;
};

/// One call of an operator: what its contexts show, and what its host functions set.
struct Call {
    const char* type;
    Items<gert::Tensor> inputs;
    Items<gert::AnchorInstanceInfo> input_places;  ///< one for each input of the definition
    Items<gert::Tensor> outputs;
    gert::RuntimeAttrs attributes;
    void* compile_info = nullptr;

    gert::TilingData tiling;
    uint64_t tiling_key = 0;
    uint32_t blocks = 0;
    bool needs_atomic = false;
    size_t workspace_count = 0;
    size_t workspace_bytes[16] = {};
};

}  // namespace evokernel_host

namespace gert {

/// What all contexts share. A plain index counts the tensors that were given, so an optional input that is
/// absent shifts those after it; an `ir_index` counts the inputs of the definition.
class ExtendedKernelContext {
public:
    explicit ExtendedKernelContext(evokernel_host::Call& call) : evokernel_call(call) {}

    const CompileTimeTensorDesc* GetInputDesc(size_t index) const {
        return described(evokernel_call.inputs.find(index));
    }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const {
        return described(evokernel_call.outputs.find(index));
    }
    const CompileTimeTensorDesc* GetOptionalInputDesc(size_t ir_index) const {
        return GetDynamicInputDesc(ir_index, 0);
    }
    const CompileTimeTensorDesc* GetRequiredInputDesc(size_t ir_index) const {
        return GetDynamicInputDesc(ir_index, 0);
    }
    const CompileTimeTensorDesc* GetDynamicInputDesc(size_t ir_index, size_t relative_index) const {
        return GetInputDesc(evokernel_index(ir_index, relative_index));
    }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir_index) const {
        return evokernel_call.input_places.find(ir_index);
    }
    size_t GetComputeNodeInputNum() const { return evokernel_call.inputs.count; }
    size_t GetComputeNodeOutputNum() const { return evokernel_call.outputs.count; }
    /// It answers what a ComputeNodeInfo does.
    const ExtendedKernelContext* GetComputeNodeInfo() const { return this; }
    size_t GetInputsNum() const { return GetComputeNodeInputNum(); }
    size_t GetOutputsNum() const { return GetComputeNodeOutputNum(); }
    size_t GetIrInputsNum() const { return evokernel_call.input_places.count; }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir_index) const {
        return GetIrInputInstanceInfo(ir_index);
    }
    const RuntimeAttrs* GetAttrs() const { return &evokernel_call.attributes; }
    const char* GetNodeType() const { return evokernel_call.type; }
    const char* GetNodeName() const { return GetNodeType(); }

protected:
    /// Out of range if there is no such tensor.
    size_t evokernel_index(size_t ir_index, size_t relative_index) const {
        const auto* place = GetIrInputInstanceInfo(ir_index);
        const bool exists = place != nullptr && relative_index < place->GetInstanceNum();
        return exists ? place->GetInstanceStart() + relative_index : GetComputeNodeInputNum();
    }
    static const CompileTimeTensorDesc* described(const Tensor* tensor) {
        return tensor == nullptr ? nullptr : &tensor->evokernel_description;
    }

    evokernel_host::Call& evokernel_call;
};

/// The ways to ask for an input, in a context whose shapes are of type `ShapeType`.
template <class ShapeType>
class InputContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    const ShapeType* GetInputShape(size_t index) const {
        const auto* tensor = GetInputTensor(index);
        if constexpr (__is_same(ShapeType, Shape))
            return tensor == nullptr ? nullptr : &tensor->GetOriginShape();
        else
            return tensor == nullptr ? nullptr : &tensor->GetShape();
    }
    const ShapeType* GetOptionalInputShape(size_t ir_index) const {
        return GetDynamicInputShape(ir_index, 0);
    }
    const ShapeType* GetRequiredInputShape(size_t ir_index) const {
        return GetDynamicInputShape(ir_index, 0);
    }
    const ShapeType* GetDynamicInputShape(size_t ir_index, size_t relative_index) const {
        return GetInputShape(evokernel_index(ir_index, relative_index));
    }
    const Tensor* GetInputTensor(size_t index) const { return evokernel_call.inputs.find(index); }
    const Tensor* GetOptionalInputTensor(size_t ir_index) const { return GetDynamicInputTensor(ir_index, 0); }
    const Tensor* GetRequiredInputTensor(size_t ir_index) const { return GetDynamicInputTensor(ir_index, 0); }
    const Tensor* GetDynamicInputTensor(size_t ir_index, size_t relative_index) const {
        return GetInputTensor(evokernel_index(ir_index, relative_index));
    }
};

using ComputeNodeInfo = ExtendedKernelContext;

}  // namespace gert
