#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>

namespace evokernel::llm {

struct HttpRequest {
    std::string url;
    std::map<std::string, std::string> headers;
    std::string body;
    std::optional<std::string> proxy;  ///< empty for none; absent for the environment's
    double idle_timeout = 0;           ///< in seconds
    double timeout = 0;
};

struct HttpResponse {
    int status = 0;
    std::map<std::string, std::string> headers;  ///< by name in lower case
    std::string error_body;                      ///< the start of the body, unless it is a success
    std::string breakage;                        ///< why the exchange did not reach its end
    bool is_hopeless = false;                    ///< whether the breakage would only happen again
    bool was_sent = false;                       ///< whether the request's body went out

    bool is_success() const { return status / 100 == 2; }
    std::string header(const std::string& name) const;

    /// How many seconds the server asks us to wait.
    std::optional<double> retry_after() const;
};

/// Posts, and hands a successful body to `receive` as it arrives, until that returns false. A redirect is
/// never followed, since the key would go with it. Throws Cancelled.
HttpResponse post(const HttpRequest& request, const std::function<bool(std::string_view)>& receive,
                  const std::stop_token& stop);

}  // namespace evokernel::llm
