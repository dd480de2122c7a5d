#pragma once

#include "emu/tensors.h"

namespace evokernel_emu {

using AscendC::TPosition;

constexpr Route route_between(TPosition from, TPosition to) {
    switch (space_of(from == TPosition::GM ? to : from)) {
        case Space::L1: return {Pipe::CopyIn, Pipe::Load};
        case Space::L0C: return {Pipe::Cube, Pipe::Store};
        case Space::Scales: return {Pipe::Store, Pipe::Store};
        case Space::Unified: break;
        default: return {Pipe::Load, Pipe::Cube};
    }
    const bool comes_in = from == TPosition::GM || (from == TPosition::VECIN && to == TPosition::VECOUT);
    const bool goes_out = to == TPosition::GM || (from == TPosition::VECIN && to == TPosition::VECOUT);
    return {comes_in ? Pipe::CopyIn : Pipe::Vector, goes_out ? Pipe::CopyOut : Pipe::Vector};
}

}  // namespace evokernel_emu

namespace AscendC {

struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

/// A buffer with no type.
struct TBufHandle {
    evokernel_emu::Local evokernel_emu_place;
};

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
public:
    template <class T>
    EMU_CALL LocalTensor<T> AllocTensor() {
        static_assert(depth != 0, "a queue of depth 0 takes the tensor as an argument");
        return {evokernel_emu::take_free(queue_, kRoute), kPosition};
    }
    template <class T>
    EMU_CALL void AllocTensor(LocalTensor<T>& tensor) {
        static_assert(depth == 0, "only a queue of depth 0 takes the tensor as an argument");
        tensor = {evokernel_emu::take_free(queue_, kRoute), kPosition};
    }
    template <class T>
    EMU_CALL bool EnQue(const LocalTensor<T>& tensor) {
        evokernel_emu::enqueue(queue_, kRoute, tensor.evokernel_emu_place);
        return true;
    }
    template <TPosition srcUserPos, TPosition dstUserPos, class T>
    EMU_CALL bool EnQue(const LocalTensor<T>& tensor) {
        evokernel_emu::enqueue(queue_, evokernel_emu::route_between(srcUserPos, dstUserPos),
                               tensor.evokernel_emu_place);
        return true;
    }
    template <class T>
    EMU_CALL LocalTensor<T> DeQue() {
        static_assert(depth != 0, "a queue of depth 0 takes the tensor as an argument");
        return {evokernel_emu::dequeue(queue_, kRoute), kPosition};
    }
    EMU_CALL TBufHandle DeQue() { return {evokernel_emu::dequeue(queue_, kRoute)}; }
    template <class T>
    EMU_CALL void DeQue(LocalTensor<T>& tensor) {
        static_assert(depth == 0, "only a queue of depth 0 takes the tensor as an argument");
        tensor = {evokernel_emu::dequeue(queue_, kRoute), kPosition};
    }
    template <TPosition srcUserPos, TPosition dstUserPos, class T>
    EMU_CALL LocalTensor<T> DeQue() {
        return {evokernel_emu::dequeue(queue_, evokernel_emu::route_between(srcUserPos, dstUserPos)),
                kPosition};
    }
    template <class T>
    EMU_CALL void FreeTensor(LocalTensor<T>& tensor) {
        evokernel_emu::give_back(queue_, kRoute, tensor.evokernel_emu_place);
    }

    EMU_CALL int32_t GetTensorCountInQue() { return evokernel_emu::queued_tensors(queue_); }
    EMU_CALL bool VacantInQue() { return GetTensorCountInQue() < depth; }
    EMU_CALL bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
    EMU_CALL bool HasIdleBuffer() { return evokernel_emu::free_buffers(queue_) > 0; }
    EMU_CALL void FreeAllEvent() { evokernel_emu::wait_for_all_pipes(); }

    EMU_CALL void evokernel_emu_open(uint8_t buffers, uint32_t bytes, evokernel_emu::Local* pool) {
        if (src == TPosition::TSCM || dst == TPosition::TSCM) evokernel_emu::lack("a queue at TSCM");
        queue_ = evokernel_emu::make_queue(queue_, kRoute, evokernel_emu::space_of(kPosition), depth, buffers,
                                           bytes, pool);
    }
    static constexpr bool isTQue = true;

private:
    static constexpr TPosition kPosition = src == TPosition::GM ? dst : src;
    static constexpr evokernel_emu::Route kRoute = evokernel_emu::route_between(src, dst);

    int queue_ = -1;
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<pos == TPosition::VECIN ? TPosition::GM : pos,
                             pos == TPosition::VECOUT ? TPosition::GM : pos, depth, mask> {};

}  // namespace AscendC
