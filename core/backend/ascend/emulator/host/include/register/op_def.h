#pragma once

#include <list>
#include <string>
#include <vector>

#include "graph/operator.h"
#include "register/op_impl_registry.h"

namespace evokernel_host {
struct Definition;

}  // namespace evokernel_host

// Nothing here is inline that handles a container, or each project's build would instantiate it again.
namespace ops {

enum Option { IGNORE = 0, OPTIONAL = 1, REQUIRED = 2, DYNAMIC = 3, VIRTUAL = 4 };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE, INVALID_TYPE };
enum class DependScope : uint32_t { ALL, TILING, INVALID_SCOPE };

class OpParamDef {
public:
    explicit OpParamDef(const char* name);

    OpParamDef& ParamType(Option param_type);
    OpParamDef& DataType(std::vector<ge::DataType> types);
    OpParamDef& DataType(std::initializer_list<ge::DataType> types);
    OpParamDef& DataTypeList(std::vector<ge::DataType> types);
    OpParamDef& Format(std::vector<ge::Format> formats);
    OpParamDef& Format(std::initializer_list<ge::Format> formats);
    OpParamDef& FormatList(std::vector<ge::Format> formats);
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*formats*/) { return *this; }
    OpParamDef& UnknownShapeFormat(std::initializer_list<ge::Format> /*formats*/) { return *this; }
    OpParamDef& ValueDepend(Option value_depend, DependScope scope = DependScope::ALL);
    OpParamDef& IgnoreContiguous();
    OpParamDef& AutoContiguous();
    OpParamDef& Scalar();
    OpParamDef& ScalarList() { return Scalar(); }
    OpParamDef& Follow(const char* paramName, FollowType ftype = FollowType::ALL);
    OpParamDef& InitValue(uint64_t value);
    OpParamDef& OutputShapeDependOnCompute();
    OpParamDef& Version(uint32_t /*version*/) { return *this; }
    OpParamDef& Comment(const char* /*comment*/) { return *this; }

private:
    friend class OpDef;
    friend struct evokernel_host::Definition;

    std::string name_;
    Option need_ = REQUIRED;
    std::vector<ge::DataType> types_;
    std::vector<ge::Format> formats_;
    bool crosses_types_ = false;
    bool crosses_formats_ = false;
    bool is_value_ = false;
    bool is_scalar_ = false;
    bool starts_zeroed_ = false;
    bool kernel_gives_shape_ = false;
    const char* strided_ = "refused";
    std::string followed_;
    FollowType follows_ = FollowType::INVALID_TYPE;
};

class OpAttrDef {
public:
    explicit OpAttrDef(const char* name);

    OpAttrDef& AttrType(Option attr_type);
    OpAttrDef& Bool() { return Bool(false); }
    OpAttrDef& Bool(bool value);
    OpAttrDef& Float() { return Float(0); }
    OpAttrDef& Float(float value);
    OpAttrDef& Int() { return Int(0); }
    OpAttrDef& Int(int64_t value);
    OpAttrDef& String() { return String(""); }
    OpAttrDef& String(const char* value);
    OpAttrDef& ListBool();
    OpAttrDef& ListBool(const std::vector<bool>& value);
    OpAttrDef& ListFloat();
    OpAttrDef& ListFloat(const std::vector<float>& value);
    OpAttrDef& ListInt();
    OpAttrDef& ListInt(const std::vector<int64_t>& value);
    OpAttrDef& Version(uint32_t /*version*/) { return *this; }
    OpAttrDef& Comment(const char* /*comment*/) { return *this; }

private:
    friend class OpDef;
    friend struct evokernel_host::Definition;

    template <class T>
    OpAttrDef& holding(const char* kind, const T& value);

    std::string name_;
    bool is_required_ = true;
    const char* kind_ = "int";
    std::string default_;  ///< in JSON
};

/// Its flags steer the graph engine, and change nothing for a single call.
class OpAICoreConfig {
public:
    OpAICoreConfig();
    OpAICoreConfig(const OpAICoreConfig& other);
    OpAICoreConfig& operator=(const OpAICoreConfig& other);
    ~OpAICoreConfig();
    explicit OpAICoreConfig(const char* /*soc*/) : OpAICoreConfig() {}

    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);
    OpAICoreConfig& DynamicCompileStaticFlag(bool /*flag*/) { return *this; }
    OpAICoreConfig& DynamicFormatFlag(bool /*flag*/) { return *this; }
    OpAICoreConfig& DynamicRankSupportFlag(bool /*flag*/) { return *this; }
    OpAICoreConfig& DynamicShapeSupportFlag(bool /*flag*/) { return *this; }
    OpAICoreConfig& NeedCheckSupportFlag(bool /*flag*/) { return *this; }
    OpAICoreConfig& PrecisionReduceFlag(bool /*flag*/) { return *this; }
    OpAICoreConfig& ExtendCfgInfo(const char* /*key*/, const char* /*value*/) { return *this; }

private:
    friend struct evokernel_host::Definition;

    std::list<OpParamDef> inputs_;
    std::list<OpParamDef> outputs_;
};

class OpAICoreDef {
public:
    using Check = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);

    explicit OpAICoreDef(const char* type);

    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc func);
    OpAICoreDef& SetCheckSupport(Check /*func*/) { return *this; }
    OpAICoreDef& SetOpSelectFormat(Check /*func*/) { return *this; }
    OpAICoreDef& AddConfig(const char* soc);
    OpAICoreDef& AddConfig(const char* soc, OpAICoreConfig& aicore_config);

private:
    friend class OpDef;
    friend struct evokernel_host::Definition;

    gert::OpImplRegisterV2 functions_;
    std::vector<std::string> chips_;
    OpAICoreConfig config_;  ///< for the chip that is emulated
};

class OpDef {
public:
    explicit OpDef(const char* type);
    OpDef(const OpDef& other);
    ~OpDef();

    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);
    OpAttrDef& Attr(const char* name);
    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc func);
    OpDef& SetInferShapeRange(gert::OpImplRegisterV2::InferShapeRangeKernelFunc /*func*/) { return *this; }
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc func);
    OpAICoreDef& AICore() { return core_; }

private:
    friend struct evokernel_host::Definition;

    std::string type_;
    std::list<OpParamDef> inputs_;
    std::list<OpParamDef> outputs_;
    std::list<OpAttrDef> attributes_;
    OpAICoreDef core_;
};

}  // namespace ops
