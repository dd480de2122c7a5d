#include "core/llm/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <thread>

#include "core/base/text.h"
#include "core/llm/address.h"
#include "core/llm/waiting.h"

namespace evokernel::llm {
namespace {

constexpr std::size_t kErrorBodyLimit = 64 << 10;
constexpr long kConnectSeconds = 15;
constexpr int kTransferPollMilliseconds = 50;

std::optional<double> duration_in(std::string_view text) {
    double value = 0;
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (failure != std::errc() || end != text.data() + text.size() || !std::isfinite(value))
        return std::nullopt;
    return std::max(value, 0.0);
}

bool is_hopeless(CURLcode code) {
    return code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT ||
           code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
}

/// One request under way. Its callbacks only collect, so that no exception has to cross libcurl.
class Transfer {
public:
    explicit Transfer(const HttpRequest& request) {
        static const bool kIsReady = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
        easy_.reset(curl_easy_init());
        multi_.reset(curl_multi_init());
        if (!kIsReady || !easy_ || !multi_) throw EnvironmentError("libcurl cannot start");
        set_message(request);
        set_route(request);
        set(CURLOPT_ERRORBUFFER, cause_.data());
        set(CURLOPT_WRITEFUNCTION, &Transfer::take_body);
        set(CURLOPT_WRITEDATA, this);
        set(CURLOPT_HEADERFUNCTION, &Transfer::take_header);
        set(CURLOPT_HEADERDATA, this);
        curl_multi_add_handle(multi_.get(), easy_.get());
    }
    Transfer(const Transfer&) = delete;
    /// libcurl waits for a name's look-up to end, which must not hold up a cancellation.
    ~Transfer() {
        double look_up_seconds = 0;
        curl_easy_getinfo(easy_.get(), CURLINFO_NAMELOOKUP_TIME, &look_up_seconds);
        set(CURLOPT_ERRORBUFFER, nullptr);
        auto release = [multi = std::move(multi_), easy = std::move(easy_)] {
            curl_multi_remove_handle(multi.get(), easy.get());
        };
        if (running_ != 0 && look_up_seconds == 0)
            std::thread(std::move(release)).detach();
        else
            release();
    }

    /// Does what can be done within a moment, and says whether there is more.
    bool advance() {
        curl_multi_poll(multi_.get(), nullptr, 0, kTransferPollMilliseconds, nullptr);
        curl_multi_perform(multi_.get(), &running_);
        response.status = status(CURLINFO_RESPONSE_CODE);
        curl_off_t sent = 0;
        curl_easy_getinfo(easy_.get(), CURLINFO_SIZE_UPLOAD_T, &sent);
        response.was_sent = sent > 0;
        if (running_ == 0) note_ending();
        return running_ != 0;
    }

    HttpResponse response;
    std::string arrived;
    double last_heard = steady_seconds();

private:
    template <class Value>
    void set(CURLoption option, Value value) {
        curl_easy_setopt(easy_.get(), option, value);
    }

    int status(CURLINFO which) const {
        long code = 0;
        curl_easy_getinfo(easy_.get(), which, &code);
        return static_cast<int>(code);
    }

    void set_message(const HttpRequest& request) {
        headers_.reset(curl_slist_append(nullptr, "Expect:"));
        for (const auto& [name, value] : request.headers)
            curl_slist_append(headers_.get(), fmt::format("{}: {}", name, value).c_str());
        set(CURLOPT_HTTPHEADER, headers_.get());
        set(CURLOPT_USERAGENT, "evokernel");
        set(CURLOPT_ACCEPT_ENCODING, "");
        set(CURLOPT_POSTFIELDS, request.body.data());
        set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    }

    void set_route(const HttpRequest& request) {
        set(CURLOPT_URL, request.url.c_str());
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
        set(CURLOPT_TCP_KEEPALIVE, 1L);
        set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
        for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
            if (const char* file = std::getenv(variable); file != nullptr && *file != 0)
                set(CURLOPT_CAINFO, file);
        }
        if (request.proxy) {
            set(CURLOPT_PROXY, request.proxy->c_str());
            set(CURLOPT_NOPROXY, "");
        } else if (request.url.starts_with("http:") && std::getenv("http_proxy") == nullptr) {
            set(CURLOPT_PROXY, std::getenv("HTTP_PROXY"));  // the one spelling that libcurl leaves out
        }
    }

    void note_ending() {
        int left = 0;
        const auto* ending = curl_multi_info_read(multi_.get(), &left);
        const auto code = ending == nullptr ? CURLE_RECV_ERROR : ending->data.result;
        if (code == CURLE_OK) return;
        const int tunnel = status(CURLINFO_HTTP_CONNECTCODE);
        const bool is_refused = tunnel / 100 == 4;
        // The detail would quote a proxy's address with its password.
        const bool has_detail = cause_.front() != 0 && code != CURLE_COULDNT_RESOLVE_PROXY;
        response.breakage = is_refused   ? fmt::format("the proxy refused, with HTTP {}", tunnel)
                            : has_detail ? cause_.data()
                                         : curl_easy_strerror(code);
        response.is_hopeless = is_refused || is_hopeless(code);
    }

    static std::size_t take_body(char* bytes, std::size_t /*one*/, std::size_t count, Transfer* self) {
        self->last_heard = steady_seconds();
        self->arrived.append(bytes, count);
        return count;
    }

    static std::size_t take_header(char* bytes, std::size_t /*one*/, std::size_t count, Transfer* self) {
        self->last_heard = steady_seconds();
        const std::string_view line(bytes, count);
        if (const auto colon = line.find(':'); colon != std::string_view::npos)
            self->response.headers[lower_case(line.substr(0, colon))] = trim(line.substr(colon + 1));
        return count;
    }

    int running_ = 0;
    std::array<char, CURL_ERROR_SIZE> cause_{};
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
    std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{nullptr, curl_multi_cleanup};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{nullptr, curl_easy_cleanup};
};

}  // namespace

std::string HttpResponse::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
}

std::optional<double> HttpResponse::retry_after() const {
    if (const auto milliseconds = duration_in(header("retry-after-ms"))) return *milliseconds / 1000;
    if (const auto seconds = duration_in(header("retry-after"))) return seconds;
    const auto date = curl_getdate(header("retry-after").c_str(), nullptr);
    if (date < 0) return std::nullopt;
    // By the server's own clock where it gives it, since ours may be off.
    const auto sent = curl_getdate(header("date").c_str(), nullptr);
    return std::max(std::difftime(date, sent < 0 ? std::time(nullptr) : sent), 0.0);
}

HttpResponse post(const HttpRequest& request, const std::function<bool(std::string_view)>& receive,
                  const std::stop_token& stop) {
    if (!is_web_address(request.url))
        return {.breakage = "its `url` is not a sound http:// or https:// address", .is_hopeless = true};
    Transfer transfer(request);
    auto& response = transfer.response;
    const double start = steady_seconds();
    while (response.breakage.empty()) {
        if (stop.stop_requested()) throw Cancelled();
        const bool is_running = transfer.advance();
        const double now = steady_seconds();
        const auto bytes = std::exchange(transfer.arrived, {});
        if (!response.is_success()) response.error_body += bytes;
        const bool wants_more =
            response.is_success() ? receive(bytes) : response.error_body.size() < kErrorBodyLimit;
        if (!is_running || !wants_more) break;
        if (now - transfer.last_heard > request.idle_timeout)
            response.breakage = fmt::format("nothing came for {:g} s (idle_timeout)", request.idle_timeout);
        if (now - start > request.timeout)
            response.breakage = fmt::format("no whole reply came in {:g} s (timeout)", request.timeout);
    }
    return std::move(response);
}

}  // namespace evokernel::llm
