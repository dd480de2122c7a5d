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
                               Blocking block, int32_t element_bytes, bool has_bias) {
    TCubeTiling tiling;
    tiling.usedCoreNum = cores;
    tiling.M = m, tiling.N = n, tiling.Ka = ka, tiling.Kb = kb;
    tiling.singleCoreM = block.rows < m ? block.rows : m;
    tiling.singleCoreN = block.columns < n ? block.columns : n;
    tiling.singleCoreK = depth;
    tiling.baseM = block.base_rows, tiling.baseN = block.base_columns, tiling.baseK = block.base_depth;
    tiling.stepM = tiling.stepN = 1;
    // Each of L1's four buffers takes as many bases in one copy as fit. One count must divide the other.
    const auto bases_in_copy = [&](int64_t side) {
        const int64_t room = (has_bias ? 127 : 128) * 1024 / (side * block.base_depth * element_bytes);
        int32_t count = 1;
        while (2 * count <= room && 2 * count * block.base_depth <= depth) count *= 2;
        return count;
    };
    tiling.stepKa = bases_in_copy(block.base_rows), tiling.stepKb = bases_in_copy(block.base_columns);
    tiling.depthA1 = 2 * tiling.stepKa, tiling.depthB1 = 2 * tiling.stepKb;
    tiling.dbL0A = tiling.dbL0B = 2, tiling.dbL0C = 1;
    tiling.isBias = has_bias, tiling.iterateOrder = 0, tiling.transLength = 0;
    return tiling;
}
