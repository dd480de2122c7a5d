#include "kernel_operator.h"
#include "row_steps.h"
using namespace AscendC;

extern "C" __global__ __aicore__ void row_softmax(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(data, tiling);
    const int32_t columns = data.columns;
    GlobalTensor<float> from, to;
    from.SetGlobalBuffer((__gm__ float*)x);
    to.SetGlobalBuffer((__gm__ float*)y);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, columns * sizeof(float));
    LocalTensor<float> row = buffer.Get<float>();

    for (int64_t at = GetBlockIdx(); at < data.rows; at += GetBlockNum()) {
        DataCopy(row, from[at * columns], columns);
        PipeBarrier<PIPE_ALL>();
        Muls(row, row, data.scale, columns);
        PipeBarrier<PIPE_ALL>();
        const float most = RowMax(row, columns);
        PipeBarrier<PIPE_ALL>();
        Adds(row, row, -most, columns);
        PipeBarrier<PIPE_ALL>();
        Exp(row, row, columns);
        PipeBarrier<PIPE_ALL>();
        const float sum = RowSum(row, columns);
        PipeBarrier<PIPE_ALL>();
        Muls(row, row, 1.0f / sum, columns);
        PipeBarrier<PIPE_ALL>();
        DataCopy(to[at * columns], row, columns);
        PipeBarrier<PIPE_ALL>();
    }
}
