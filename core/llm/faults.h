#pragma once

#include <optional>

#include "core/domain/json.h"
#include "core/llm/chat.h"
#include "core/llm/http.h"
#include "core/llm/model_settings.h"

namespace evokernel::llm {

/// Why one try gave no reply. It is thrown only as far as the loop that retries, and may still hold a key.
struct Fault {
    CallFailure::Kind kind = CallFailure::Kind::Passing;
    std::string message;
    bool is_worth_retrying = kind == CallFailure::Kind::Passing;
    std::optional<double> wait;  ///< the seconds that the server asked for
    bool is_breakage = false;    ///< the connection failed after the reply had begun
    int status = 0;
    bool may_be_billed = false;  ///< the model may have been at work, though none of its reply came
    bool had_output = false;     ///< some did
};

/// What a server's or a program's words say of a failure, if they are known ones.
std::optional<CallFailure::Kind> kind_by_words(std::string_view said, const ModelSettings& settings);

/// The fault in a response that broke off or is not a success.
Fault fault_of(const HttpResponse& response, const ModelSettings& settings);

/// The fault that an event reports after HTTP 200, if it reports one.
std::optional<Fault> fault_in(const Json& event, const ModelSettings& settings);

/// A reply that the model or its filter would not give. The same prompt is not sent again.
Fault declined(std::string_view reason);

}  // namespace evokernel::llm
