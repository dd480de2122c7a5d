#include "core/backend/ascend/emulator/host/call.h"
#include "register/op_impl_registry.h"

namespace gert {
namespace {

template <class T>
T* element(std::vector<T>& all, size_t index) {
    return index < all.size() ? &all[index] : nullptr;
}

const CompileTimeTensorDesc* description_of(const Tensor* tensor) {
    return tensor == nullptr ? nullptr : &tensor->evokernel_description;
}

ge::DataType type_of(const Tensor* tensor) {
    return tensor == nullptr ? ge::DT_UNDEFINED : tensor->GetDataType();
}

template <class T>
ge::graphStatus set(T& field, T value) {
    field = value;
    return ge::GRAPH_SUCCESS;
}

}  // namespace

size_t ExtendedKernelContext::evokernel_index(size_t ir_index, size_t relative_index) const {
    const auto* place = GetIrInputInstanceInfo(ir_index);
    const bool exists = place != nullptr && relative_index < place->GetInstanceNum();
    return exists ? place->GetInstanceStart() + relative_index : GetComputeNodeInputNum();
}
Tensor* ExtendedKernelContext::evokernel_input(size_t index) const {
    return element(evokernel_call.inputs, index);
}
Tensor* ExtendedKernelContext::evokernel_output(size_t index) const {
    return element(evokernel_call.outputs, index);
}

const CompileTimeTensorDesc* ExtendedKernelContext::GetInputDesc(size_t index) const {
    return description_of(evokernel_input(index));
}
const CompileTimeTensorDesc* ExtendedKernelContext::GetOutputDesc(size_t index) const {
    return description_of(evokernel_output(index));
}
const AnchorInstanceInfo* ExtendedKernelContext::GetIrInputInstanceInfo(size_t ir_index) const {
    return element(evokernel_call.input_places, ir_index);
}
size_t ExtendedKernelContext::GetComputeNodeInputNum() const { return evokernel_call.inputs.size(); }
size_t ExtendedKernelContext::GetComputeNodeOutputNum() const { return evokernel_call.outputs.size(); }
const RuntimeAttrs* ExtendedKernelContext::GetAttrs() const { return &evokernel_call.attributes; }
const char* ExtendedKernelContext::GetNodeType() const { return evokernel_call.type.c_str(); }

template <>
const Shape* InputContext<Shape>::GetInputShape(size_t index) const {
    const auto* tensor = evokernel_input(index);
    return tensor == nullptr ? nullptr : &tensor->GetOriginShape();
}
template <>
const StorageShape* InputContext<StorageShape>::GetInputShape(size_t index) const {
    const auto* tensor = evokernel_input(index);
    return tensor == nullptr ? nullptr : &tensor->GetShape();
}

const StorageShape* TilingContext::GetOutputShape(size_t index) const {
    const auto* tensor = evokernel_output(index);
    return tensor == nullptr ? nullptr : &tensor->GetShape();
}
ge::graphStatus TilingContext::SetTilingKey(uint64_t tiling_key) {
    return set(evokernel_call.tiling_key, tiling_key);
}
uint64_t TilingContext::GetTilingKey() const { return evokernel_call.tiling_key; }
ge::graphStatus TilingContext::SetBlockDim(uint32_t block_dim) {
    return set(evokernel_call.blocks, block_dim);
}
uint32_t TilingContext::GetBlockDim() const { return evokernel_call.blocks; }
ge::graphStatus TilingContext::SetNeedAtomic(bool atomic) { return set(evokernel_call.needs_atomic, atomic); }
bool TilingContext::NeedAtomic() const { return evokernel_call.needs_atomic; }
TilingData* TilingContext::GetRawTilingData() { return &evokernel_call.tiling; }
size_t TilingContext::GetWorkspaceNum() const { return evokernel_call.workspace_count; }
const void* TilingContext::GetCompileInfo() const { return evokernel_call.compile_info; }

size_t* TilingContext::GetWorkspaceSizes(size_t workspace_count) {
    if (workspace_count > std::size(evokernel_call.workspace_bytes)) return nullptr;
    evokernel_call.workspace_count = workspace_count;
    return evokernel_call.workspace_bytes;
}

void* TilingParseContext::compiled_info() { return evokernel_call.compile_info; }

Shape* InferShapeContext::GetOutputShape(size_t index) {
    auto* tensor = evokernel_output(index);
    return tensor == nullptr ? nullptr : &tensor->MutableOriginShape();
}

ge::DataType InferDataTypeContext::GetInputDataType(size_t index) const {
    return type_of(evokernel_input(index));
}
ge::DataType InferDataTypeContext::GetOutputDataType(size_t index) const {
    return type_of(evokernel_output(index));
}
ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t index, ge::DataType datatype) {
    auto* tensor = evokernel_output(index);
    return tensor == nullptr ? ge::GRAPH_FAILED : set(tensor->evokernel_description.evokernel_type, datatype);
}

}  // namespace gert
