#pragma once

#include "kernel_operator.h"
#include "lib/matmul_config.h"
#include "lib/matmul_state.h"

namespace evokernel_emu::library {

#ifdef ASCENDC_CUBE_ONLY
constexpr MatmulCores kMatmulCores = MatmulCores::CubeOnly;
#else
constexpr MatmulCores kMatmulCores = MatmulCores::Mixed;
#endif

template <class T>
EMU_CALL Matrix matrix(const AscendC::GlobalTensor<T>& tensor, bool is_transposed = false) {
    return {Matrix::Place::Global, kTypeOf<T>, tensor.GetPhyAddr(), {}, 0, is_transposed};
}

template <class T>
EMU_CALL Matrix matrix(const AscendC::LocalTensor<T>& tensor, bool is_transposed = false) {
    return {Matrix::Place::Local, kTypeOf<T>, nullptr, tensor.evokernel_emu_place, 0, is_transposed};
}

template <class T>
EMU_CALL Matrix filled_with(T value) {
    return {Matrix::Place::Scalar, kTypeOf<T>, nullptr, {}, static_cast<float>(value)};
}

template <class A, class B, class C>
constexpr bool kCubeTakes =
    kIsOneOf<B, int8_t, EmuInt4> ||
    (__is_same(A, B) && kIsOneOf<A, float, Half, bfloat16_t> && kIsOneOf<C, float, A, int8_t>);

constexpr MatmulHabits habits_of(const MatmulConfig& config) {
    return {config.doMultiDataLoad || config.doSpecialMDL, config.enUnitFlag};
}
constexpr MatmulHabits habits_of(const MatmulApiStaticTiling& tiling) {
    return {habits_of(tiling.cfg).loads_several, tiling.cfg.enUnitFlag, true};
}

EMU_CALL void overrule(TCubeTiling& /*tiling*/, const MatmulConfig& /*config*/) {}
EMU_CALL void overrule(TCubeTiling& tiling, const MatmulApiStaticTiling& known) {
#define EMU_OVERRULE(TYPE, NAME) \
    if (known.NAME != -1) tiling.NAME = known.NAME;
    EMU_FIELDS_TCubeTiling(EMU_OVERRULE)
#undef EMU_OVERRULE
}

}  // namespace evokernel_emu::library

namespace AscendC {

// Kernels find these through the real header, where they have 16 bits too.
EMU_CALL constexpr uint16_t CeilDiv(uint16_t a, uint16_t b) { return static_cast<uint16_t>(DivCeil(a, b)); }
EMU_CALL constexpr uint16_t CeilAlign(uint16_t a, uint16_t b) { return static_cast<uint16_t>(AlignUp(a, b)); }

template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct MatmulType {
    static constexpr TPosition pos = POSITION;
    static constexpr CubeFormat format = FORMAT;
    using T = TYPE;
    static constexpr bool isTrans = ISTRANS;
    static constexpr LayoutMode layout = LAYOUT;
    static constexpr bool ibShare = IBSHARE;
};

/// Its steps along K fill half of L1 with each operand, twice buffered.
template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t l1Size = TOTAL_L1_SIZE) {
    MatmulApiStaticTiling tiling{.cfg = config};
    if (config.basicM == 0 || config.basicN == 0 || config.basicK == 0) return tiling;
    const auto number = [](uint32_t figure) { return static_cast<int32_t>(figure); };
    tiling.baseM = number(config.basicM), tiling.baseN = number(config.basicN),
    tiling.baseK = number(config.basicK);
    const int32_t left_bytes = tiling.baseM * tiling.baseK * number(sizeof(typename A_TYPE::T));
    const int32_t right_bytes = tiling.baseN * tiling.baseK * number(sizeof(typename B_TYPE::T));
    tiling.dbL0A = left_bytes <= 32 << 10 ? 2 : 1, tiling.dbL0B = right_bytes <= 32 << 10 ? 2 : 1,
    tiling.dbL0C = 1;
    tiling.isBias = config.enableSetBias ? 1 : 0;
    if (config.singleCoreM == 0 || config.singleCoreN == 0 || config.singleCoreK == 0) return tiling;
    tiling.M = tiling.singleCoreM = number(config.singleCoreM);
    tiling.N = tiling.singleCoreN = number(config.singleCoreN);
    tiling.Ka = tiling.Kb = tiling.singleCoreK = number(config.singleCoreK);
    tiling.stepM = tiling.stepN = 1, tiling.iterateOrder = 0;
    tiling.stepKa = l1Size / 4 / left_bytes, tiling.stepKb = l1Size / 4 / right_bytes;
    tiling.depthA1 = 2 * tiling.stepKa, tiling.depthB1 = 2 * tiling.stepKb;
    return tiling;
}

/// C = A B + bias, for one core's share of C. With `kIsDirect`, the cube core's own code calls it.
template <bool kIsDirect, class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE, const auto& MM_CFG>
class MatmulObject {
    /// In a kernel of two halves, the other half's calls do nothing.
#ifdef EMU_UNDECLARED_TYPE
    static constexpr bool kRunsHere = kIsDirect == evokernel_emu::kIsCubeHalf;
#else
    static constexpr bool kRunsHere = true;
#endif
    using SrcAT = typename A_TYPE::T;
    using SrcBT = typename B_TYPE::T;
    using DstT = typename C_TYPE::T;
    using BiasT = typename BIAS_TYPE::T;
    using State = EMU_LIB::MatmulState;
    static_assert(
        EMU_LIB::kCubeTakes<SrcAT, SrcBT, DstT>,
        "on Atlas A2, A and B are both float, half, bfloat16_t or int8_t, and C is float or their type");

public:
    EMU_CALL void Init(const TCubeTiling* cubeTiling, TPipe* /*tpipe*/ = nullptr) {
        if (cubeTiling != nullptr) evokernel_emu_state.tiling = *cubeTiling;
        EMU_LIB::overrule(evokernel_emu_state.tiling, MM_CFG);
        evokernel_emu_state.habits = EMU_LIB::habits_of(MM_CFG);
        evokernel_emu_state.is_served |= kIsDirect;
    }
    EMU_CALL void SetSubBlockIdx(uint8_t /*subBlockIdx*/) {}

    EMU_CALL void SetQuantScalar(const uint64_t quantScalar) {
        evokernel_emu_state.scale = quantScalar;
        evokernel_emu_state.scales = {};
    }
    EMU_CALL void SetQuantVector(const GlobalTensor<uint64_t>& quantTensor) {
        evokernel_emu_state.scales = EMU_LIB::matrix(quantTensor);
    }

    // NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_SET_TENSOR(NAME, WHICH, TYPE)                                                      \
    EMU_CALL void NAME(const GlobalTensor<typename TYPE::T>& gm, bool isTranspose = false) {   \
        set<TYPE>(&State::WHICH, EMU_LIB::matrix(gm, isTranspose));                            \
    }                                                                                          \
    EMU_CALL void NAME(const LocalTensor<typename TYPE::T>& local, bool isTranspose = false) { \
        set<TYPE>(&State::WHICH, EMU_LIB::matrix(local, isTranspose));                         \
    }                                                                                          \
    EMU_CALL void NAME(typename TYPE::T scalar) { set<TYPE>(&State::WHICH, EMU_LIB::filled_with(scalar)); }
    EMU_SET_TENSOR(SetTensorA, a, A_TYPE)
    EMU_SET_TENSOR(SetTensorB, b, B_TYPE)
#undef EMU_SET_TENSOR
    // NOLINTEND(bugprone-macro-parentheses)

    EMU_CALL void SetBias(const GlobalTensor<BiasT>& bias) {
        set<BIAS_TYPE>(&State::bias, EMU_LIB::matrix(bias));
    }
    EMU_CALL void SetBias(const LocalTensor<BiasT>& bias) {
        set<BIAS_TYPE>(&State::bias, EMU_LIB::matrix(bias));
    }
    EMU_CALL void DisableBias() { evokernel_emu_state.bias = {}; }
    EMU_CALL void ClearBias() { DisableBias(); }

    EMU_CALL void SetOrgShape(int orgM, int orgN, int orgK) { SetOrgShape(orgM, orgN, orgK, orgK); }
    EMU_CALL void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0) {
        auto& tiling = evokernel_emu_state.tiling;
        tiling.M = orgM;
        tiling.N = orgN;
        tiling.Ka = orgKa;
        tiling.Kb = orgKb;
        evokernel_emu_state.c_pitch = orgKc;
    }
    EMU_CALL void SetSingleShape(int singleM, int singleN, int singleK) {
        SetTail(singleM, singleN, singleK);
    }
    EMU_CALL void SetTail(int tailM = -1, int tailN = -1, int tailK = -1) {
        auto& tiling = evokernel_emu_state.tiling;
        if (tailM != -1) tiling.singleCoreM = tailM;
        if (tailN != -1) tiling.singleCoreN = tailN;
        if (tailK != -1) tiling.singleCoreK = tailK;
        evokernel_emu_state.tile = -1;
    }
    EMU_CALL void SetHF32(bool enableHF32 = false, int32_t /*transMode*/ = 0) {
        evokernel_emu_state.is_hf32 = enableHF32;
    }

    // The emulator keeps its own intermediate results.
    template <class T>
    EMU_CALL void SetWorkspace(GlobalTensor<T>& /*addr*/) {}
    template <class T>
    EMU_CALL void SetWorkspace(__gm__ const T* /*addr*/, int /*size*/) {}
    EMU_CALL void SetLocalWorkspace(const LocalTensor<uint8_t>& /*tmpBuffer*/) {}

    template <bool sync = true>
    EMU_CALL bool Iterate(bool enPartialSum = false) {
        return kRunsHere && EMU_LIB::iterate(evokernel_emu_state, enPartialSum, sync);
    }
    template <bool sync = true>
    EMU_CALL void GetTensorC(const LocalTensor<DstT>& co2Local, uint8_t enAtomic = 0,
                             bool enSequentialWrite = false) {
        if (kRunsHere)
            EMU_LIB::take_tile(evokernel_emu_state, result(co2Local, enAtomic, enSequentialWrite, true));
    }
    template <bool sync = true>
    EMU_CALL void GetTensorC(const GlobalTensor<DstT>& gm, uint8_t enAtomic = 0,
                             bool enSequentialWrite = false) {
        if (kRunsHere) EMU_LIB::take_tile(evokernel_emu_state, result(gm, enAtomic, enSequentialWrite, sync));
    }
    template <bool sync = true>
    EMU_CALL void IterateAll(const GlobalTensor<DstT>& gm, uint8_t enAtomic = 0,
                             bool enSequentialWrite = false, bool /*waitIterateAll*/ = false,
                             bool fakeMsg = false) {
        if (kRunsHere && !fakeMsg)
            EMU_LIB::iterate_all(evokernel_emu_state, result(gm, enAtomic, enSequentialWrite, sync));
    }
    template <bool sync = true>
    EMU_CALL void IterateAll(const LocalTensor<DstT>& ubCmatrix, uint8_t enAtomic = 0) {
        if (kRunsHere) EMU_LIB::iterate_all(evokernel_emu_state, result(ubCmatrix, enAtomic, false, true));
    }
    template <bool sync = true, bool waitIterateBatch = false, class Tensor>
    EMU_CALL void IterateBatch(const Tensor& c, uint32_t batchA, uint32_t batchB, bool /*enSequentialWrite*/,
                               uint32_t matrixStrideA = 0, uint32_t matrixStrideB = 0,
                               uint32_t /*matrixStrideC*/ = 0, bool enPartialSum = false,
                               uint8_t enAtomic = 0) {
        if (kIsDirect || A_TYPE::layout != LayoutMode::NORMAL || B_TYPE::layout != LayoutMode::NORMAL ||
            matrixStrideA + matrixStrideB != 0 || enPartialSum)
            evokernel_emu::lack("IterateBatch, other than of dense matrices in a mixed kernel");
        if (kRunsHere)
            EMU_LIB::iterate_batch(evokernel_emu_state, result(c, enAtomic, false, sync), batchA, batchB);
    }

    EMU_CALL void WaitIterateBatch() { WaitIterateAll(); }
    EMU_CALL void WaitIterateAll() { EMU_LIB::wait_for_cube(evokernel_emu_state); }
    EMU_CALL void WaitGetTensorC() { EMU_LIB::wait_for_cube(evokernel_emu_state); }
    EMU_CALL void End() { evokernel_emu_state.tile = -1; }

    State evokernel_emu_state;  // a reserved name, which candidates may not spell

private:
    template <class TYPE>
    EMU_CALL void set(EMU_LIB::Matrix State::* which, EMU_LIB::Matrix matrix) {
        if (!kRunsHere) return;
        if (__is_same(SrcBT, EmuInt4)) evokernel_emu::lack("Matmul on int4b_t");
        if (__is_same(SrcBT, int8_t) != __is_same(SrcAT, int8_t))
            evokernel_emu::lack("Matmul that widens its weights");
        matrix.is_nz = TYPE::format == CubeFormat::NZ && which != &State::bias;
        EMU_LIB::set_operand(evokernel_emu_state, which, matrix, TYPE::isTrans, TYPE::pos == TPosition::GM);
    }

    template <class Tensor>
    EMU_CALL static EMU_LIB::MatmulResult result(const Tensor& c, uint8_t atomic, bool is_sequential,
                                                 bool waits) {
        auto matrix = EMU_LIB::matrix(c);
        matrix.is_nz = C_TYPE::format == CubeFormat::NZ;
        return {matrix, atomic, is_sequential, C_TYPE::format == CubeFormat::ND_ALIGN,
                waits || (kIsDirect && evokernel_emu::kIsCubeHalf)};
    }
};

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM>
using MatmulImpl = MatmulObject<true, A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG>;

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, const auto& MM_CFG = CFG_NORM>
using Matmul = MatmulObject<EMU_LIB::kMatmulCores == EMU_LIB::MatmulCores::CubeOnly, A_TYPE, B_TYPE, C_TYPE,
                            BIAS_TYPE, MM_CFG>;

/// What REGIST_MATMUL_OBJ does with each object and, if one follows it, its tiling.
EMU_CALL void RegisterMatmulObjects() {}

template <class Object>
EMU_CALL void RegisterMatmulObjects(Object& object) {
    object.Init(nullptr);
    object.evokernel_emu_state.is_served = true;
}

template <class Object, class... Rest>
EMU_CALL void RegisterMatmulObjects(Object& object, const TCubeTiling* tiling, Rest&&... rest) {
    static_assert(sizeof...(Rest) <= 6, "a kernel may have at most four Matmul objects");
    RegisterMatmulObjects(object);
    object.Init(tiling);
    RegisterMatmulObjects(rest...);
}

EMU_CALL void StartMatmulCores(TPipe* /*tpipe*/, __gm__ const void* workspace) {
    EMU_LIB::start_matmul(EMU_LIB::kMatmulCores, workspace);
}

}  // namespace AscendC

namespace matmul = AscendC;

#if defined(EMU_CUBE_HALF) && !defined(ASCENDC_CUBE_ONLY)
// From here on the cube core only serves the vector cores, which their own calls stand for.
#define REGIST_MATMUL_OBJ(...) return
#else
#define REGIST_MATMUL_OBJ(tpipe, workspace, ...)   \
    ::AscendC::StartMatmulCores(tpipe, workspace); \
    ::AscendC::RegisterMatmulObjects(__VA_ARGS__)
#endif
