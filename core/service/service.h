#pragma once

#include "core/service/background_engine.h"

namespace evokernel {

/// All that a window sees of a workspace: commands and requests go in, and events come out. Requests have a
/// thread of their own, so that none waits for a verification, and `sink` is called from both threads.
class Service {
public:
    Service(const EngineOptions& options, const EventSink& sink);

    void post(EngineCommand command) { engine_.post(std::move(command)); }

    /// Not before events::Opened. Requests are answered in order, and closing drops none.
    void ask(int ticket, requests::Any request);

private:
    void serve(const fs::path& folder, const EventSink& sink, const std::stop_token& closing);

    std::mutex mutex_;
    std::condition_variable_any asked_;
    std::vector<events::Answered> waiting_;
    std::jthread thread_;
    BackgroundEngine engine_;
};

}  // namespace evokernel
