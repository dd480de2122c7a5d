#pragma once

template <class T, bool kTransposed = false>
using Matrix = MatmulType<TPosition::GM, CubeFormat::ND, T, kTransposed>;

// One block of the result is `rows` by `columns`. The cube takes it in base blocks, double-buffered in L1 and
// L0.
struct Blocking {
    int32_t rows, columns, base_rows, base_columns, base_depth;
};

// Where an operand's lines lie further apart than they are long, its size here is their pitch.
static TCubeTiling cube_tiling(int64_t cores, int64_t m, int64_t n, int64_t ka, int64_t kb, int64_t depth,
                               Blocking block, bool has_bias) {
    TCubeTiling tiling;
    tiling.usedCoreNum = cores;
    tiling.M = m, tiling.N = n, tiling.Ka = ka, tiling.Kb = kb;
    tiling.singleCoreM = block.rows < m ? block.rows : m;
    tiling.singleCoreN = block.columns < n ? block.columns : n;
    tiling.singleCoreK = depth;
    tiling.baseM = block.base_rows, tiling.baseN = block.base_columns, tiling.baseK = block.base_depth;
    tiling.stepM = tiling.stepN = 1;
    tiling.stepKa = tiling.stepKb = depth > block.base_depth ? 2 : 1;
    tiling.depthA1 = tiling.depthB1 = 2 * tiling.stepKa;
    tiling.dbL0A = tiling.dbL0B = 2, tiling.dbL0C = 1;
    tiling.isBias = has_bias, tiling.iterateOrder = 0, tiling.transLength = 0;
    return tiling;
}
