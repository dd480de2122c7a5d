#pragma once

#include <nlohmann/json.hpp>

#include "core/domain/json.h"
#include "core/llm/chat.h"
#include "core/llm/model_settings.h"

namespace evokernel::llm {

enum class Ending { None, Whole, Truncated };

/// A reply as far as its events have told it.
struct StreamedReply {
    std::string text;
    Json kept;  ///< its tool calls and whatever must go back with them, in the API's own form
    std::optional<std::string>
        refusal;  ///< why it gives no answer, which is told once its tokens are counted
    Ending ending = Ending::None;
    bool has_begun = false;
    bool is_over = false;                        ///< no more events will come
    std::optional<std::int64_t> input_tokens;    ///< the next two included
    std::optional<std::int64_t> cached_tokens;   ///< read from the server's cache
    std::optional<std::int64_t> written_tokens;  ///< written to it
    std::optional<std::int64_t> output_tokens;
    bool is_output_provisional = false;  ///< it was counted as the reply began
};

/// What sets one API apart. Transport, framing, reports of errors and retries are shared.
struct ChatProtocol {
    std::string_view path;
    Json (*body)(const ModelSettings&, const ChatRequest&);

    /// Adds an event to the reply, and ignores one that it does not know. Throws Fault at a bad ending.
    void (*read)(const Json& event, StreamedReply&);

    /// The tool calls in what was `kept`.
    std::vector<ToolCall> (*calls)(const Json& kept);
};

extern const ChatProtocol kOpenAiChat;
extern const ChatProtocol kOpenAiResponses;
extern const ChatProtocol kAnthropicMessages;
extern const ChatProtocol kOllamaChat;

/// The dialogue in the form of Chat Completions, which Ollama shares.
Json messages_of(const ChatRequest& request);

/// A tool as a function of one text, with its schema under `schema_field`.
Json function_of(const ToolSpec& tool, const char* schema_field);

/// Adds the request's tools in the form of Chat Completions.
void add_functions(const ChatRequest& request, Json& body);

/// Of a message in that form.
std::vector<ToolCall> function_calls_in(const Json& message);

/// The one text among a call's arguments, which are an object or the text of one.
std::string argument_in(const Json& arguments);

/// Adds `piece` to a text that arrives in pieces.
void append_to(Json& text, const std::string& piece);

/// Adds the fields that the settings give for their effort, or else `usual`.
void add_effort(const ModelSettings& settings, const Json& usual, Json& body);

/// Some servers leave thinking out of their count of the output, and show it only in `thinking` or in
/// `total`.
void add_hidden_output(std::optional<std::int64_t> total, std::optional<std::int64_t> thinking,
                       StreamedReply& reply);

/// Adds only what the user has set, since many models refuse even the default values.
void add_sampling(const ModelSettings& settings, Json& object);

}  // namespace evokernel::llm
