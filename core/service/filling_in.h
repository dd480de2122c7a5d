#pragma once

#include "core/service/events.h"

namespace evokernel {

/// Whether `Handler` fills in such a request.
template <class Handler>
bool takes(const requests::Any& request) {
    return std::visit([]<class Request>(const Request&) { return std::is_invocable_v<Handler&, Request&>; },
                      request);
}

/// Has `handler` fill in a request, if it takes it, and reports whatever that throws.
template <class Handler>
void fill_in_by(Handler&& handler, requests::Any& request, const EventSink& tell) {
    const auto fill = [&]<class Request>(Request& own) {
        try {
            if constexpr (std::is_invocable_v<Handler&, Request&>) handler(own);
        } catch (const std::exception& error) {
            if constexpr (requires { own.failure; })
                own.failure = error.what();
            else
                tell(events::Failure{error.what()});
        }
    };
    std::visit(fill, request);
}

}  // namespace evokernel
