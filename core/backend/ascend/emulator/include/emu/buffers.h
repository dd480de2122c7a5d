#pragma once

#include "emu/events.h"
#include "emu/queues.h"

namespace AscendC {

template <TPosition pos = TPosition::LCM>
class TBuf {
public:
    template <class T>
    EMU_CALL LocalTensor<T> Get() {
        return {evokernel_emu_place, pos};
    }
    template <class T>
    EMU_CALL LocalTensor<T> Get(uint32_t len) {
        return GetWithOffset<T>(len, 0);
    }
    template <class T>
    EMU_CALL LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) {
        auto tensor = Get<uint8_t>()[bufOffset].template ReinterpretCast<T>();
        tensor.SetSize(size);
        return tensor;
    }

    // A TBuf has no buffers to hand round, so these order nothing.
    template <class T>
    EMU_CALL LocalTensor<T> AllocTensor() {
        return Get<T>();
    }
    template <class T>
    EMU_CALL LocalTensor<T> DeQue() {
        return Get<T>();
    }
    template <class T>
    EMU_CALL void EnQue(const LocalTensor<T>& /*tensor*/) {}
    template <class T>
    EMU_CALL void FreeTensor(LocalTensor<T>& /*tensor*/) {}

    evokernel_emu::Local evokernel_emu_place;
    static constexpr bool isTQue = false;
};

}  // namespace AscendC

namespace evokernel_emu {

/// What TPipe and TBufPool share. `Source::evokernel_emu_pool()` is what is left to hand out, or null for the
/// core's memory itself.
template <class Source>
class Allocator {
public:
    template <class T>
    EMU_CALL bool InitBuffer(T& que, uint8_t num, uint32_t len) {
        static_assert(T::isTQue, "InitBuffer(que, num, len) does not take a TBuf: use InitBuffer(buf, len)");
        que.evokernel_emu_open(num, len, pool());
        return true;
    }
    template <TPosition bufPos>
    EMU_CALL bool InitBuffer(AscendC::TBuf<bufPos>& buf, uint32_t len) {
        buf.evokernel_emu_place = take(bufPos, len);
        return true;
    }
    template <class T>
    EMU_CALL bool InitBufPool(T& bufPool, uint32_t len) {
        bufPool.evokernel_emu_whole = bufPool.evokernel_emu_rest = take(T::poolPos, len);
        return true;
    }
    template <class T, class U>
    EMU_CALL bool InitBufPool(T& bufPool, uint32_t len, U& shareBuf) {
        Local shared = shareBuf.evokernel_emu_whole;
        bufPool.evokernel_emu_whole = bufPool.evokernel_emu_rest = allocate_from(shared, len);
        return true;
    }

private:
    EMU_CALL Local* pool() { return static_cast<Source*>(this)->evokernel_emu_pool(); }
    EMU_CALL Local take(TPosition position, uint32_t bytes) {
        return pool() == nullptr ? allocate(space_of(position), bytes) : allocate_from(*pool(), bytes);
    }
};

}  // namespace evokernel_emu

namespace AscendC {

/// It holds nothing of its own here: the running core has its state.
class TPipe : public evokernel_emu::Allocator<TPipe> {
public:
    EMU_CALL TPipe() { Init(); }
    EMU_CALL void Init() { evokernel_emu::open_pipe(this); }
    EMU_CALL void Reset() { evokernel_emu::reset_pipe(); }
    EMU_CALL void Destroy() { evokernel_emu::reset_pipe(); }

    template <HardEvent evt>
    EMU_CALL TEventID FetchEventID() {
        return FetchEventID(evt);
    }
    EMU_CALL TEventID FetchEventID(HardEvent evt) {
        return evokernel_emu::unused_event(evokernel_emu::route_of(evt), false);
    }
    template <HardEvent evt>
    EMU_CALL TEventID AllocEventID() {
        return evokernel_emu::unused_event(evokernel_emu::route_of(evt), true);
    }
    template <HardEvent evt>
    EMU_CALL void ReleaseEventID(TEventID id) {
        evokernel_emu::release_event(evokernel_emu::route_of(evt), id);
    }

    EMU_CALL evokernel_emu::Local* evokernel_emu_pool() { return nullptr; }
};

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool : public evokernel_emu::Allocator<TBufPool<pos, bufIDSize>> {
public:
    static constexpr TPosition poolPos = pos;

    EMU_CALL void Reset() {
        evokernel_emu::wait_for_all_pipes();
        evokernel_emu_rest = evokernel_emu_whole;
    }

    EMU_CALL evokernel_emu::Local* evokernel_emu_pool() { return &evokernel_emu_rest; }
    evokernel_emu::Local evokernel_emu_whole;
    evokernel_emu::Local evokernel_emu_rest;
};

template <class T, TPosition pos>
EMU_CALL bool PopStackBuffer(LocalTensor<T>& popLocal) {
    popLocal = {evokernel_emu::spare_buffer(evokernel_emu::space_of(pos)), pos};
    return true;
}

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

/// Hands out tensors without a TPipe.
template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
public:
    template <TPosition pos, class DataType>
    EMU_CALL LocalTensor<DataType> Alloc(uint32_t tileSize) {
        const LocalTensor<DataType> tensor(pos, address_, tileSize);
        address_ += tileSize * sizeof(DataType);
        return tensor;
    }
    template <class DataType>
    EMU_CALL LocalTensor<DataType> Alloc(uint32_t tileSize) {
        using enum TPosition;
        constexpr TPosition kPositions[] = {GM, VECCALC, A1, A2, B2, CO1, C2, C2PIPE2GM};
        return Alloc<kPositions[static_cast<int>(hard)], DataType>(tileSize);
    }
    template <TPosition pos, class DataType, uint32_t tileSize>
    EMU_CALL LocalTensor<DataType> Alloc() {
        return Alloc<pos, DataType>(tileSize);
    }
    template <class DataType, uint32_t tileSize>
    EMU_CALL LocalTensor<DataType> Alloc() {
        return Alloc<DataType>(tileSize);
    }
    EMU_CALL uint32_t GetCurAddr() { return address_; }

private:
    uint32_t address_ = 0;
};

}  // namespace AscendC

EMU_CALL AscendC::TPipe* GetTPipePtr() { return static_cast<AscendC::TPipe*>(evokernel_emu::current_pipe()); }
