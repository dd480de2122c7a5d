#pragma once

// What the real tools define for the kernel of an operator project.

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier)
#define __tiling_data_ptr__
#define GET_TILING_DATA_WITH_STRUCT(struct_name, tiling_data, tiling_arg) \
    struct_name tiling_data = *reinterpret_cast<const struct_name*>(tiling_arg);
#define GET_TILING_DATA(tiling_data, tiling_arg) \
    GET_TILING_DATA_WITH_STRUCT(RegisteredTilingData, tiling_data, tiling_arg)
#define GET_TILING_DATA_MEMBER(struct_name, mem_name, tiling_data, tiling_arg) \
    auto tiling_data = reinterpret_cast<const struct_name*>(tiling_arg)->mem_name;
#define GET_TILING_DATA_PTR_WITH_STRUCT(tiling_struct, dst_ptr, tiling_ptr) \
    tiling_struct* dst_ptr = reinterpret_cast<tiling_struct*>(tiling_ptr);
#define REGISTER_TILING_DEFAULT(tiling_struct) using RegisteredTilingData = tiling_struct
// Such kernels name the structure again in GET_TILING_DATA_WITH_STRUCT.
#define REGISTER_TILING_FOR_TILINGKEY(expression, tiling_struct) static_assert(sizeof(tiling_struct) > 0)
#define REGISTER_NONE_TILING
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier)

// For comparing with ORIG_DTYPE_* and FORMAT_*.
#define DT_FLOAT 0
#define DT_FLOAT16 1
#define DT_INT8 2
#define DT_INT32 3
#define DT_UINT8 4
#define DT_INT16 6
#define DT_UINT16 7
#define DT_UINT32 8
#define DT_INT64 9
#define DT_UINT64 10
#define DT_DOUBLE 11
#define DT_BOOL 12
#define DT_BF16 27
#define DT_UNDEFINED 28
#define FORMAT_NCHW 0
#define FORMAT_NHWC 1
#define FORMAT_ND 2
#define FORMAT_NC1HWC0 3
#define FORMAT_FRACTAL_NZ 29
