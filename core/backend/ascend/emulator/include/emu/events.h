#pragma once

#include "emu/language.h"

namespace evokernel_emu {

constexpr uint8_t event_code(pipe_t from, pipe_t to) { return static_cast<uint8_t>(from * 8 + to); }

constexpr Pipe pipe_of(int pipe) {
    using enum Pipe;
    constexpr Pipe kPipes[] = {Scalar, Vector, Cube, Load, CopyIn, CopyOut, Scalar, Store};
    const Pipe own = kPipes[pipe];
#ifdef EMU_UNDECLARED_TYPE
    return !kIsCubeHalf && own == Cube ? Store : own;  // which the vector core ignores
#else
    return own > Cube ? Cube : own;  // with no cube half, all the cube's pipes stand for a Matmul's work
#endif
}

template <class Event>
EMU_CALL constexpr Route route_of(Event event) {
    return {pipe_of(static_cast<int>(event) / 8), pipe_of(static_cast<int>(event) % 8)};
}

}  // namespace evokernel_emu

namespace AscendC {

using TEventID = int8_t;

#define EMU_EVENT(FROM, TO) FROM##_##TO = evokernel_emu::event_code(PIPE_##FROM, PIPE_##TO)
#define EMU_EVENTS(A, B) EMU_EVENT(A, B), EMU_EVENT(B, A)
// clang-format off
enum class HardEvent : uint8_t {
    EMU_EVENTS(S, V), EMU_EVENTS(S, MTE2), EMU_EVENTS(S, MTE3), EMU_EVENTS(V, MTE2), EMU_EVENTS(V, MTE3),
    EMU_EVENTS(MTE2, MTE3), EMU_EVENT(V, V), EMU_EVENTS(MTE1, MTE2), EMU_EVENTS(MTE1, MTE3), EMU_EVENTS(MTE1, M),
    EMU_EVENTS(MTE1, V), EMU_EVENTS(M, V), EMU_EVENTS(M, MTE2), EMU_EVENTS(M, FIX), EMU_EVENTS(MTE2, FIX),
    EMU_EVENT(FIX, S), EMU_EVENT(M, S), EMU_EVENT(FIX, MTE3), EMU_EVENTS(MTE1, FIX), EMU_EVENT(FIX, FIX)
};
// clang-format on
#undef EMU_EVENTS
#undef EMU_EVENT

template <HardEvent event>
EMU_CALL void SetFlag(int32_t eventID) {
    evokernel_emu::set_flag(evokernel_emu::route_of(event), eventID);
}

template <HardEvent event>
EMU_CALL void WaitFlag(int32_t eventID) {
    evokernel_emu::wait_flag(evokernel_emu::route_of(event), eventID);
}

/// The compiler orders vector calls by itself.
template <pipe_t pipe>
EMU_CALL void PipeBarrier() {
    static_assert(pipe != PIPE_S, "PipeBarrier does not take PIPE_S");
    if constexpr (pipe == PIPE_ALL) evokernel_emu::wait_for_all_pipes();
    if constexpr (pipe == PIPE_MTE2 || pipe == PIPE_MTE3 || pipe == PIPE_M)
        evokernel_emu::order_pipe(evokernel_emu::pipe_of(pipe));
}

template <uint8_t modeId, pipe_t pipe>
EMU_CALL void CrossCoreSetFlag(uint16_t flagId) {
    evokernel_emu::set_cross_core_flag(modeId, evokernel_emu::pipe_of(pipe), flagId);
}

/// On Atlas A2 it holds up the whole core, whatever its template arguments.
template <uint8_t modeId = 0, pipe_t pipe = PIPE_S>
EMU_CALL void CrossCoreWaitFlag(uint16_t flagId) {
    evokernel_emu::wait_cross_core_flag(flagId);
}

template <pipe_t src, pipe_t dst>
class TQueSync {
public:
    EMU_CALL void SetFlag(TEventID id) { evokernel_emu::set_flag(kRoute, id); }
    EMU_CALL void WaitFlag(TEventID id) { evokernel_emu::wait_flag(kRoute, id); }

private:
    static constexpr evokernel_emu::Route kRoute{evokernel_emu::pipe_of(src), evokernel_emu::pipe_of(dst)};
};

}  // namespace AscendC

// The compiler's own forms.
EMU_CALL void set_flag(pipe_t from, pipe_t to, int event) {
    evokernel_emu::set_flag({evokernel_emu::pipe_of(from), evokernel_emu::pipe_of(to)}, event);
}
EMU_CALL void wait_flag(pipe_t from, pipe_t to, int event) {
    evokernel_emu::wait_flag({evokernel_emu::pipe_of(from), evokernel_emu::pipe_of(to)}, event);
}
EMU_CALL void pipe_barrier(pipe_t pipe) {
    if (pipe == PIPE_ALL) evokernel_emu::wait_for_all_pipes();
    if (pipe == PIPE_MTE2 || pipe == PIPE_MTE3 || pipe == PIPE_M)
        evokernel_emu::order_pipe(evokernel_emu::pipe_of(pipe));
}
