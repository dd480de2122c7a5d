#include <algorithm>
#include <array>
#include <map>

#include "core/backend/ascend/emulator/host/registry.h"
#include "graph/utils/type_utils.h"

namespace {

struct TypeFacts {
    ge::DataType type;
    const char* name;
    const char* torch_name;
    int bytes;
};

constexpr std::array<TypeFacts, 17> kTypes{{
    {ge::DT_FLOAT, "DT_FLOAT", "float32", 4},
    {ge::DT_FLOAT16, "DT_FLOAT16", "float16", 2},
    {ge::DT_BF16, "DT_BF16", "bfloat16", 2},
    {ge::DT_DOUBLE, "DT_DOUBLE", "float64", 8},
    {ge::DT_INT8, "DT_INT8", "int8", 1},
    {ge::DT_INT16, "DT_INT16", "int16", 2},
    {ge::DT_INT32, "DT_INT32", "int32", 4},
    {ge::DT_INT64, "DT_INT64", "int64", 8},
    {ge::DT_UINT8, "DT_UINT8", "uint8", 1},
    {ge::DT_UINT16, "DT_UINT16", "uint16", 2},
    {ge::DT_UINT32, "DT_UINT32", "uint32", 4},
    {ge::DT_UINT64, "DT_UINT64", "uint64", 8},
    {ge::DT_BOOL, "DT_BOOL", "bool", 1},
    {ge::DT_COMPLEX32, "DT_COMPLEX32", "complex32", 4},
    {ge::DT_COMPLEX64, "DT_COMPLEX64", "complex64", 8},
    {ge::DT_COMPLEX128, "DT_COMPLEX128", "complex128", 16},
    {ge::DT_UNDEFINED, "DT_UNDEFINED", "undefined", -1},
}};

/// The last entry stands for all others.
template <class Value, class Field>
const TypeFacts& facts_with(Value value, Field field) {
    return *std::ranges::find(kTypes.begin(), kTypes.end() - 1, value, field);
}

const TypeFacts& facts_of(ge::DataType type) { return facts_with(type, &TypeFacts::type); }

}  // namespace

const char* evokernel_host::torch_name(ge::DataType type) { return facts_of(type).torch_name; }

ge::DataType evokernel_host::type_named(std::string_view name) {
    return facts_with(name, &TypeFacts::torch_name).type;
}

namespace ge {

int GetSizeByDataType(DataType data_type) { return facts_of(data_type).bytes; }

int64_t GetSizeInBytes(int64_t element_count, DataType data_type) {
    const int bytes = GetSizeByDataType(data_type);
    return bytes < 0 || element_count < 0 ? -1 : element_count * bytes;
}

bool TypeUtils::GetDataTypeLength(DataType data_type, uint32_t& length) {
    const int bytes = GetSizeByDataType(data_type);
    if (bytes > 0) length = static_cast<uint32_t>(bytes);
    return bytes > 0;
}

std::string TypeUtils::DataTypeToSerialString(DataType data_type) { return facts_of(data_type).name; }

std::string TypeUtils::FormatToSerialString(Format format) {
    static const std::map<Format, std::string> names{
        {FORMAT_ND, "ND"},           {FORMAT_NCHW, "NCHW"},
        {FORMAT_NHWC, "NHWC"},       {FORMAT_NCL, "NCL"},
        {FORMAT_NCDHW, "NCDHW"},     {FORMAT_NDHWC, "NDHWC"},
        {FORMAT_NC1HWC0, "NC1HWC0"}, {FORMAT_FRACTAL_NZ, "FRACTAL_NZ"}};
    return names.contains(format) ? names.at(format) : "RESERVED";
}

AscendString TypeUtils::DataTypeToAscendString(const DataType& data_type) { return facts_of(data_type).name; }
AscendString TypeUtils::FormatToAscendString(const Format& format) {
    return FormatToSerialString(format).c_str();
}

}  // namespace ge
