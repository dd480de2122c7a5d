#pragma once

#include <string>

#include "graph/ascend_string.h"
#include "graph/types.h"

namespace ge {

class TypeUtils {
public:
    static bool GetDataTypeLength(DataType data_type, uint32_t& length);
    static std::string DataTypeToSerialString(DataType data_type);
    static std::string FormatToSerialString(Format format);
    static AscendString DataTypeToAscendString(const DataType& data_type);
    static AscendString FormatToAscendString(const Format& format);
};

}  // namespace ge
