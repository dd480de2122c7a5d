#pragma once

#include "emu/types.h"
#include "lib/tiling_structs.h"

namespace evokernel_emu::library {

/// A matrix in global memory or in the unified buffer, or one value that fills it.
struct Matrix {
    enum class Place : uint8_t { Unset, Global, Local, Scalar };
    Place place = Place::Unset;
    Type type = Type::Other;
    const void* global = nullptr;
    Local local = {};
    float scalar = 0;
    bool is_transposed = false;
    bool is_nz = false;  ///< it lies in columns of blocks, each as long as its rows rounded up to 16
};

/// What the template's configuration does to the time. The product is the same under all.
struct MatmulHabits {
    bool loads_several = false;  ///< MDL: a whole step along K goes to L1 in one copy
    bool has_unit_flag = true;
    bool is_static = false;  ///< its tiling is known to the compiler
};

/// What a Matmul object has been told, and how far it has got.
struct MatmulState {
    AscendC::tiling::TCubeTiling tiling;  ///< SetTail and SetOrgShape change it
    int32_t c_pitch = 0;                  ///< where it is not N
    Matrix a;
    Matrix b;
    Matrix bias;
    Matrix scales;       ///< a word of quantisation for each column,
    uint64_t scale = 0;  ///< or else one for all
    MatmulHabits habits;
    bool is_served = false;  ///< a cube core is there to do the work
    bool is_hf32 = false;
    bool is_running_ahead = false;  ///< after an asynchronous Iterate, each GetTensorC takes the next tile
    int64_t tile = -1;              ///< the base block that is in the accumulator
    uint32_t last_operation = 0;    ///< its number among the cube's
};

struct MatmulResult {
    Matrix c;
    uint8_t atomic;      ///< 0 for none; then add, max and min
    bool is_sequential;  ///< base blocks are stored densely, and not in their places in C
    bool aligns_rows;    ///< CubeFormat::ND_ALIGN
    bool waits;
};

enum class MatmulCores : uint8_t { Mixed, CubeOnly };
void start_matmul(MatmulCores cores, const void* workspace);

/// Checks an operand against what its MatmulType promised, and starts the iteration again.
void set_operand(MatmulState& state, Matrix MatmulState::* which, const Matrix& matrix, bool may_transpose,
                 bool is_in_global_memory);
bool iterate(MatmulState& state, bool adds_to_last, bool waits);
void take_tile(MatmulState& state, const MatmulResult& result);
void iterate_all(MatmulState& state, const MatmulResult& result);
/// Dense matrices, one after another. Where A or B has fewer, each of its matrices serves several in a row.
void iterate_batch(MatmulState& state, const MatmulResult& result, uint32_t batches_of_a,
                   uint32_t batches_of_b);
void wait_for_cube(const MatmulState& state);

}  // namespace evokernel_emu::library
