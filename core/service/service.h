#pragma once

#include "core/service/background_engine.h"

namespace evokernel {

/// All that a window sees of a workspace: commands and requests go in, and events come out. The storage, the
/// compiler and kernels that are looked into each have a desk with a thread of its own, so that none waits
/// for another or for a verification. `sink` is called from all of these threads.
class Service {
public:
    Service(const EngineOptions& options, const EventSink& sink);
    ~Service();

    void post(EngineCommand command);

    /// Not before events::Opened. Each desk answers in order, and closing drops no request to the storage.
    void ask(int ticket, requests::Any request);

    /// Drops a request that is still waiting, unless it is to the storage.
    void forget(int ticket);

private:
    class Lane;

    void stop_kernels();

    std::mutex mutex_;
    std::stop_source kernels_stop_;
    std::unique_ptr<Lane> storage_;
    std::unique_ptr<Lane> compiler_;
    std::unique_ptr<Lane> kernels_;
    BackgroundEngine engine_;
};

}  // namespace evokernel
