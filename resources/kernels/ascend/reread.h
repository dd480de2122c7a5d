#pragma once

// Holds back later copies in until the copies out so far have arrived.
INLINE void await_copies_out() {
    const event_t done = static_cast<event_t>(GetTPipePtr()->FetchEventID(HardEvent::MTE3_MTE2));
    SetFlag<HardEvent::MTE3_MTE2>(done);
    WaitFlag<HardEvent::MTE3_MTE2>(done);
}
