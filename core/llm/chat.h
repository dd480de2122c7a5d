#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/domain/usage.h"

namespace evokernel {

/// Something that a model may call before it answers. Each takes one text.
struct ToolSpec {
    std::string name;
    std::string description;
    std::string parameter;
};

struct ToolCall {
    std::string id;  ///< the server's; empty for a call that was written out in the reply
    std::string name;
    std::string argument;
    std::string result;
};

/// A reply that was not yet the answer.
struct ChatRound {
    std::string text;
    std::vector<ToolCall> calls;  ///< by the API's own means
    std::string verbatim;         ///< JSON that the server wants back as it came, such as signed reasoning
    std::string response;         ///< what the model is told, if it made none
};

struct ChatRequest {
    std::string label;  ///< names the call, and can stand in a file's name: "softmax-cpu-1a2b3c4d-3"
    std::string system;
    std::string user;
    std::vector<ChatRound> rounds;  ///< that followed `user`
    std::vector<ToolSpec> tools;    ///< only for a model that `calls_tools`
    std::string grammar;            ///< of the reply, in GBNF, for a server that can hold a model to one

    /// The first two as one text, for a model that has no system role, and for the record.
    std::string opening() const { return system.empty() ? user : system + "\n\n" + user; }

    /// All of it as one text, for a model that remembers nothing.
    std::string text() const;

    /// What is new to a model that remembers the rest.
    std::string news() const;
};

struct ChatReply {
    std::string text;  ///< without any reasoning that the server sent apart
    Usage usage;
    bool truncated = false;
    std::vector<ToolCall> calls;
    std::string verbatim;  ///< see ChatRound
    std::string remedy;    ///< for the user, if it was truncated
};

/// A call that gave no reply, after whatever retries it deserved. Its message never holds a key.
class CallFailure : public EnvironmentError {
public:
    enum class Kind {
        Passing,   ///< a later call may well work
        TooLong,   ///< the prompt does not fit the model's context
        Declined,  ///< the model or its provider will not answer this prompt
        Lasting,   ///< a bad key, a spent quota, an unknown model, the end of a recording
    };
    CallFailure(Kind kind, std::string_view message) : EnvironmentError("{}", message), kind(kind) {}

    Kind kind;
    Usage usage;  ///< what the call took all the same, as far as the server said
};

/// On the high side for prose, and about right for code.
inline std::int64_t estimated_tokens(std::string_view text) { return std::ssize(text) / 3 + 1; }

/// What a try counts for against a run's caps: its usage, or the most that it can have taken if that is
/// unknown.
struct Charge {
    std::int64_t tokens = 0;
    double cost = 0;
};

/// Told how a call is going, from the calling thread.
struct ChatObserver {
    std::function<void(std::string_view)> text = [](auto) {};    ///< each piece of the reply
    std::function<void(std::string_view)> status = [](auto) {};  ///< "retrying in 4 s", "waiting for FILE"

    /// After each try that may have been paid for, however it ended, with what the server said of it.
    std::function<void(const Usage&, const Charge&)> spent = [](const auto&, const auto&) {};

    /// Why no more tries may be paid for, if a cap is reached.
    std::function<std::optional<std::string>()> cap_reached = [] { return std::nullopt; };

    bool is_patient = false;  ///< the call is part of a run, which waits for an outage to end
};

/// A language model, however it is reached. Several threads may call one at once.
class ChatModel {
public:
    virtual ~ChatModel() = default;

    /// For the record, which gets passed around: it has no address, path or command line in it.
    virtual std::string name() const = 0;

    /// The tokens that a prompt may have: the context, less the room kept for the reply.
    virtual std::int64_t prompt_tokens() const = 0;

    /// How many calls may be under way at once.
    virtual int concurrency() const = 0;

    /// Whether replies come with a cost, so that a cap on it can hold.
    virtual bool is_priced() const { return false; }

    /// Whether its API has tool calls. This can turn false, once a server has refused them.
    virtual bool calls_tools() const { return false; }

    /// The file in which the reply to a call is awaited, if it is a person who answers.
    virtual std::optional<fs::path> reply_file(std::string_view /*label*/) const { return std::nullopt; }

    /// Throws CallFailure, or Cancelled soon after `stop` is requested.
    virtual ChatReply complete(const ChatRequest& request, const ChatObserver& observer,
                               const std::stop_token& stop) const = 0;
};

/// `complete`, after which `observer` has been told what was spent, even by a model that keeps no count.
ChatReply metered_call(const ChatModel& model, const ChatRequest& request, const ChatObserver& observer,
                       const std::stop_token& stop);

/// A model from the user's models.toml, or PROVIDER:MODEL, command:PROGRAM, exchange[:DIR] or replay:DIR.
/// Plain `exchange` uses a folder in `workspace`. Throws InputError, with the forms that would do.
std::unique_ptr<ChatModel> open_chat_model(std::string_view name, const fs::path& workspace);

}  // namespace evokernel
