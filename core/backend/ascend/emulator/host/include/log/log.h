#pragma once

#include <iostream>
#include <sstream>
#include <string>

#include "graph/utils/type_utils.h"
#include "register/op_impl_registry.h"
#include "toolchain/slog.h"

// The logging and checking macros of CANN's operator libraries. The first argument of each names the
// operator.

namespace evokernel_host {

template <class... Parts>
void complain(const char* subject, const Parts&... parts) {
    std::cerr << "invalid " << subject;
    ((std::cerr << ": " << parts), ...) << '\n';
}

}  // namespace evokernel_host

namespace Ops::Base {

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

inline std::string ToString(const gert::Shape& shape) {
    std::string text = "[";
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis)
        text += (axis == 0 ? "" : ", ") + std::to_string(shape[axis]);
    return text + "]";
}

}  // namespace Ops::Base

#define OpLogSub(module, level, name, ...) DlogRecord(module, level, __VA_ARGS__)
#define OP_LOGD(...) static_cast<void>(0)
#define OP_LOGI(...) static_cast<void>(0)
#define OP_LOGW(...) static_cast<void>(0)
#define OP_LOGE(name, ...) DlogRecord(OP, DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(name, ...) DlogRecord(OP, DLOG_ERROR, __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(name, ...) ::evokernel_host::complain("input", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(name, ...) ::evokernel_host::complain("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(name, ...) ::evokernel_host::complain("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(name, ...) ::evokernel_host::complain("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(name, ...) ::evokernel_host::complain("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(name, ...) ::evokernel_host::complain("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(name, ...) ::evokernel_host::complain("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(name, ...) ::evokernel_host::complain("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(name, ...) ::evokernel_host::complain("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(name, ...) ::evokernel_host::complain("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(name, ...) ::evokernel_host::complain("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(name, ...) ::evokernel_host::complain("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(name, ...) ::evokernel_host::complain("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(name, ...) ::evokernel_host::complain("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(name, ...) ::evokernel_host::complain("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(name, ...) ::evokernel_host::complain("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(name, ...) ::evokernel_host::complain("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(name, ...) ::evokernel_host::complain("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(name, ...) ::evokernel_host::complain("value", __VA_ARGS__)

#define OP_CHECK_IF(condition, log, action) \
    do {                                    \
        if (condition) {                    \
            log;                            \
            action;                         \
        }                                   \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
