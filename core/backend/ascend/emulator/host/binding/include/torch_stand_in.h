#pragma once

// What bindings use of libtorch, pybind11 and pytorch_npu_helper.hpp. A tensor here is a handle, and each
// call on one is passed to PyTorch in the bridge, which records it.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <limits>
#include <numeric>

#include "stand_in/checks.h"
#include "stand_in/functions.h"
#include "stand_in/modules.h"

namespace torch {
using namespace at;
constexpr auto kFloat16 = kHalf;
constexpr auto kFloat32 = kFloat;
constexpr auto kFloat64 = kDouble;
constexpr auto kInt8 = kChar;
constexpr auto kInt16 = kShort;
constexpr auto kInt32 = kInt;
constexpr auto kInt64 = kLong;
constexpr auto kUInt8 = kByte;
using Dtype = ScalarType;
struct NoGradGuard {};
}  // namespace torch

// NOLINTBEGIN(readability-identifier-naming)
template <class T>
auto ConvertType(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_pointer_v<T>)
        return value;
    else
        return evokernel_binding::keep(evokernel_binding::to_argument(value));
}

inline aclScalar* ConvertTensorToAclScaler(const at::Tensor& tensor) {
    return evokernel_binding::keep(evokernel_binding::boxed(tensor.handle()));
}
// NOLINTEND(readability-identifier-naming)

#define EXEC_NPU_CMD(aclnn_api, ...) ::evokernel_binding::execute(#aclnn_api, __VA_ARGS__)
