#include <nlohmann/json.hpp>

#include <map>

#include "register/op_def.h"

evokernel_host::Functions& evokernel_host::functions_of(const char* type) {
    static std::map<std::string, Functions> all;
    return all[type];
}

namespace {

template <class Owner, class Field, class Value>
Owner& with(Owner* owner, Field& field, Value value) {
    field = std::move(value);
    return *owner;
}

}  // namespace

namespace gert {

OpImplRegisterV2& OpImplRegisterV2::InferShape(InferShapeKernelFunc infer_shape_func) {
    return with(this, functions_.infer_shape, infer_shape_func);
}
OpImplRegisterV2& OpImplRegisterV2::InferDataType(InferDataTypeKernelFunc infer_datatype_func) {
    return with(this, functions_.infer_type, infer_datatype_func);
}
OpImplRegisterV2& OpImplRegisterV2::Tiling(TilingKernelFunc tiling_func, size_t /*max_tiling_data_size*/) {
    return with(this, functions_.tiling, tiling_func);
}
OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> inputs) {
    return with(this, functions_.value_inputs, inputs);
}

}  // namespace gert

namespace ops {
namespace {

/// A name that is given twice means the same entry.
template <class Entry>
Entry& entry_named(std::list<Entry>& entries, std::string Entry::* field, const char* name) {
    const auto found = std::ranges::find(entries, name, field);
    return found == entries.end() ? entries.emplace_back(name) : *found;
}

}  // namespace

OpParamDef::OpParamDef(const char* name) : name_(name) {}
OpParamDef& OpParamDef::ParamType(Option param_type) { return with(this, need_, param_type); }
OpParamDef& OpParamDef::DataType(std::vector<ge::DataType> types) {
    return with(this, types_, std::move(types));
}
OpParamDef& OpParamDef::DataTypeList(std::vector<ge::DataType> types) {
    return with(this, crosses_types_, true).DataType(std::move(types));
}
OpParamDef& OpParamDef::Format(std::vector<ge::Format> formats) {
    return with(this, formats_, std::move(formats));
}
OpParamDef& OpParamDef::FormatList(std::vector<ge::Format> formats) {
    return with(this, crosses_formats_, true).Format(std::move(formats));
}
OpParamDef& OpParamDef::DataType(std::initializer_list<ge::DataType> types) {
    return with(this, types_, types);
}
OpParamDef& OpParamDef::Format(std::initializer_list<ge::Format> formats) {
    return with(this, formats_, formats);
}
OpParamDef& OpParamDef::ValueDepend(Option /*value_depend*/, DependScope /*scope*/) {
    return with(this, is_value_, true);
}
OpParamDef& OpParamDef::IgnoreContiguous() { return with(this, strided_, "passed"); }
OpParamDef& OpParamDef::AutoContiguous() { return with(this, strided_, "copied"); }
OpParamDef& OpParamDef::Scalar() { return with(this, is_scalar_, true); }
OpParamDef& OpParamDef::OutputShapeDependOnCompute() { return with(this, kernel_gives_shape_, true); }
OpParamDef& OpParamDef::InitValue(uint64_t /*value*/) { return with(this, starts_zeroed_, true); }
OpParamDef& OpParamDef::Follow(const char* paramName, FollowType ftype) {
    followed_ = paramName;
    return with(this, follows_, ftype);
}

template <class T>
OpAttrDef& OpAttrDef::holding(const char* kind, const T& value) {
    kind_ = kind;
    return with(this, default_, nlohmann::json(value).dump());
}
OpAttrDef::OpAttrDef(const char* name) : name_(name), default_("0") {}
OpAttrDef& OpAttrDef::ListBool() { return ListBool({}); }
OpAttrDef& OpAttrDef::ListFloat() { return ListFloat({}); }
OpAttrDef& OpAttrDef::ListInt() { return ListInt({}); }
OpAttrDef& OpAttrDef::AttrType(Option attr_type) { return with(this, is_required_, attr_type == REQUIRED); }
OpAttrDef& OpAttrDef::Bool(bool value) { return holding("bool", value); }
OpAttrDef& OpAttrDef::Float(float value) { return holding("float", value); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return holding("int", value); }
OpAttrDef& OpAttrDef::String(const char* value) { return holding("str", value); }
OpAttrDef& OpAttrDef::ListBool(const std::vector<bool>& value) { return holding("list of bool", value); }
OpAttrDef& OpAttrDef::ListFloat(const std::vector<float>& value) { return holding("list of float", value); }
OpAttrDef& OpAttrDef::ListInt(const std::vector<int64_t>& value) { return holding("list of int", value); }

OpAICoreConfig::OpAICoreConfig() = default;
OpAICoreConfig::OpAICoreConfig(const OpAICoreConfig& other) = default;
OpAICoreConfig& OpAICoreConfig::operator=(const OpAICoreConfig& other) = default;
OpAICoreConfig::~OpAICoreConfig() = default;
OpParamDef& OpAICoreConfig::Input(const char* name) { return inputs_.emplace_back(name); }
OpParamDef& OpAICoreConfig::Output(const char* name) { return outputs_.emplace_back(name); }

OpAICoreDef::OpAICoreDef(const char* type) : functions_(type) {}
OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplRegisterV2::TilingKernelFunc func) {
    functions_.Tiling(func);
    return *this;
}
OpAICoreDef& OpAICoreDef::AddConfig(const char* soc) {
    chips_.emplace_back(soc);
    return *this;
}
OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, OpAICoreConfig& aicore_config) {
    if (soc == evokernel_host::platform().evokernel_family) config_ = aicore_config;
    return AddConfig(soc);
}

OpDef::OpDef(const char* type) : type_(type), core_(type) {}
OpDef::OpDef(const OpDef& other) = default;
OpDef::~OpDef() = default;
OpParamDef& OpDef::Input(const char* name) { return entry_named(inputs_, &OpParamDef::name_, name); }
OpParamDef& OpDef::Output(const char* name) { return entry_named(outputs_, &OpParamDef::name_, name); }
OpAttrDef& OpDef::Attr(const char* name) { return entry_named(attributes_, &OpAttrDef::name_, name); }
OpDef& OpDef::SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc func) {
    core_.functions_.InferShape(func);
    return *this;
}
OpDef& OpDef::SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc func) {
    core_.functions_.InferDataType(func);
    return *this;
}

}  // namespace ops
