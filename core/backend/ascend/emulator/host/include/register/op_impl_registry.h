#pragma once

#include <initializer_list>
#include <vector>

#include "exe_graph/runtime/infer_datatype_context.h"
#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/infer_shape_range_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "exe_graph/runtime/tiling_parse_context.h"

namespace evokernel_host {

/// An operator's host functions, however they were registered.
struct Functions {
    ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
    ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
    void* (*make_compile_info)() = nullptr;
    ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
    ge::graphStatus (*infer_type)(gert::InferDataTypeContext*) = nullptr;
    std::vector<int32_t> value_inputs;  ///< whose values the host reads
};

Functions& functions_of(const char* type);

}  // namespace evokernel_host

namespace gert {

class OpImplRegisterV2 {
public:
    using InferShapeKernelFunc = decltype(evokernel_host::Functions::infer_shape);
    using InferDataTypeKernelFunc = decltype(evokernel_host::Functions::infer_type);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using TilingKernelFunc = decltype(evokernel_host::Functions::tiling);
    using TilingParseFunc = decltype(evokernel_host::Functions::parse);

    explicit OpImplRegisterV2(const char* op_type) : functions_(evokernel_host::functions_of(op_type)) {}

    OpImplRegisterV2& InferShape(InferShapeKernelFunc infer_shape_func);
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc infer_datatype_func);
    OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc /*func*/) { return *this; }
    OpImplRegisterV2& Tiling(TilingKernelFunc tiling_func, size_t max_tiling_data_size = 2048);
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs);
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                                 std::initializer_list<TilingPlacement> /*places*/ = {}) {
        return InputsDataDependency(inputs);
    }
    template <class T>
    OpImplRegisterV2& TilingParse(TilingParseFunc tiling_parse_func) {
        functions_.parse = tiling_parse_func;
        functions_.make_compile_info = []() -> void* { return new T(); };
        return *this;
    }

private:
    evokernel_host::Functions& functions_;
};

}  // namespace gert

#define IMPL_OP(op_type) \
    static ::gert::OpImplRegisterV2 op_type##_functions = ::gert::OpImplRegisterV2(#op_type)
#define IMPL_OP_OPTILING(op_type) \
    static ::gert::OpImplRegisterV2 op_type##_tiling_functions = ::gert::OpImplRegisterV2(#op_type)
#define IMPL_OP_INFERSHAPE(op_type) \
    static ::gert::OpImplRegisterV2 op_type##_shape_functions = ::gert::OpImplRegisterV2(#op_type)
