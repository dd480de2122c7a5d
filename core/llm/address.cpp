#include "core/llm/address.h"

#include <curl/curl.h>

#include <memory>

#include "core/base/text.h"

namespace evokernel::llm {
namespace {

/// Every part of one that cannot be parsed is empty.
class Url {
public:
    explicit Url(const std::string& address) { set(CURLUPART_URL, address); }

    void set(CURLUPart part, const std::string& text) { curl_url_set(parts_.get(), part, text.c_str(), 0); }

    std::string operator[](CURLUPart part) const {
        char* text = nullptr;
        curl_url_get(parts_.get(), part, &text, 0);
        const std::unique_ptr<char, void (*)(void*)> owner(text, curl_free);
        return text == nullptr ? "" : text;
    }

private:
    std::unique_ptr<CURLU, void (*)(CURLU*)> parts_{curl_url(), curl_url_cleanup};
};

}  // namespace

bool is_web_address(const std::string& address) {
    const auto scheme = Url(address)[CURLUPART_SCHEME];
    return scheme == "http" || scheme == "https";
}

bool is_plain_loopback(const std::string& address) {
    const Url url(address);
    if (url[CURLUPART_SCHEME] != "http") return false;
    const auto host = lower_case(url[CURLUPART_HOST]);
    const bool is_number = host.find_first_not_of("0123456789.") == std::string::npos;
    return host == "localhost" || host.ends_with(".localhost") || host == "[::1]" || host == "[::]" ||
           host == "0.0.0.0" || (is_number && host.starts_with("127."));
}

std::string complete_address(const std::string& given, const std::string& usual) {
    if (contains(given, "://")) return given;
    const Url url(usual);
    if (given.find_first_of(":/") != std::string::npos || url[CURLUPART_PORT].empty())
        return "http://" + given;
    const auto path = url[CURLUPART_PATH];
    return "http://" + given + ":" + url[CURLUPART_PORT] + (path == "/" ? "" : path);
}

std::string url_of(const std::string& address, std::string_view path, const std::string& usual_base) {
    Url url(address);
    auto base = url[CURLUPART_PATH];
    base.erase(base.find_last_not_of('/') + 1);
    if (base.empty()) base = usual_base;
    auto given = path.size();
    while (given > 0 && !base.ends_with(path.substr(0, given))) given = path.rfind('/', given - 1);
    url.set(CURLUPART_PATH, base.append(path.substr(given)));
    return url[CURLUPART_URL];
}

}  // namespace evokernel::llm
