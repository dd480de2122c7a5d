#pragma once
#include "kernel_operator.h"

__aicore__ inline float RowMax(const AscendC::LocalTensor<float>& row, int32_t count) {
    float most = row.GetValue(0);
    for (int32_t i = 1; i < count; ++i) {
        const float value = row.GetValue(i);
        if (value > most) most = value;
    }
    return most;
}

__aicore__ inline float RowSum(const AscendC::LocalTensor<float>& row, int32_t count) {
    float sum = 0.0f;
    for (int32_t i = 0; i < count; ++i) sum += row.GetValue(i);
    return sum;
}
