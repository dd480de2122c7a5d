#pragma once

#include <chrono>
#include <list>

#include "app/mcp/lane.h"
#include "app/mcp/tool.h"

namespace evokernel::mcp {

/// The Model Context Protocol's tools, as JSON-RPC with one message on each line of standard input and
/// output.
class Server {
public:
    Server(std::string instructions, std::vector<Tool> tools, Lane& readers, Lane& workers)
        : instructions_(std::move(instructions)),
          tools_(std::move(tools)),
          readers_(readers),
          workers_(workers) {}

    /// Until the input has ended and every call is answered, or `stop` is requested and they have stopped.
    void serve(const std::stop_token& stop);

private:
    /// Gets a request's response, or null if it is to have none.
    using Respond = std::function<void(const Json&)>;

    /// A call that has not been answered.
    struct Pending {
        Json id;
        Json progress_token;
        std::stop_source stop;
        std::string activity = "waiting for its turn";
        int reports = 0;
        std::chrono::steady_clock::time_point last_report = std::chrono::steady_clock::now();
    };

    void take_line(const std::string& line);
    void take(const Json& message, const Respond& respond);
    Json result_for(const std::string& method, const Json& parameters) const;
    void start_call(const Json& id, const Json& parameters, const Respond& finish);
    void cancel(const Json& id);

    /// Reports on the calls that have been quiet for long. False if none is pending.
    bool keep_alive(const std::stop_token& stop);
    static void report(Pending& call);

    std::string instructions_;
    std::vector<Tool> tools_;
    Lane& readers_;
    Lane& workers_;
    std::mutex mutex_;
    std::list<Pending> pending_;
};

}  // namespace evokernel::mcp
