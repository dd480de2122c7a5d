#include "core/llm/secrets.h"

#include <algorithm>

#include "core/base/environment.h"
#include "core/base/text.h"

namespace evokernel::llm {
namespace {

constexpr std::string_view kHidden = "[hidden]";
constexpr std::size_t kShortestSecret = 4;
constexpr std::size_t kShortestPart = 8;
constexpr std::size_t kLongestPlaceholder = 11;

/// How much of the start of `text` gives some of `secret` away.
std::size_t secret_length(std::string_view text, std::string_view secret) {
    auto length = std::min(kShortestPart, secret.size());
    if (length < kShortestSecret || length > text.size() || !contains(secret, text.substr(0, length)))
        return 0;
    while (length < text.size() && contains(secret, text.substr(0, length + 1))) ++length;
    return length;
}

}  // namespace

Secrets Secrets::in_environment() {
    std::vector<std::string> values;
    for (const std::string_view setting : whole_environment()) {
        const auto name = setting.substr(0, setting.find('='));
        const auto value = trim(setting.substr(std::min(name.size() + 1, setting.size())));
        const auto words = split(name, '_');
        const bool is_secret = std::ranges::any_of(words, [](std::string_view word) {
            return word == "KEY" || word == "APIKEY" || word == "TOKEN" || word == "SECRET" ||
                   word == "PASSWORD";
        });
        if (is_secret && value.size() >= kShortestPart && !value.starts_with('/')) values.emplace_back(value);
    }
    return Secrets(std::move(values));
}

std::string Secrets::hide_in_reply(std::string text) const {
    for (const auto& secret : values_) {
        if (secret.size() > kLongestPlaceholder) text = replace_all(std::move(text), secret, kHidden);
    }
    return text;
}

std::string Secrets::hide_in_message(std::string_view text) const {
    std::string shown;
    while (!text.empty()) {
        std::size_t length = 0;
        for (const auto& secret : values_) length = std::max(length, secret_length(text, secret));
        shown += length == 0 ? text.substr(0, 1) : kHidden;
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return without_credentials(std::move(shown));
}

void ReplyFeed::add(std::string_view piece) {
    held_ += piece;
    const auto space = piece.find_last_of(" \t\n");
    if (space != std::string_view::npos) pass_on(held_.size() - piece.size() + space + 1);
}

void ReplyFeed::pass_on(std::size_t count) {
    if (count > 0) show_(secrets_.hide_in_reply(held_.substr(0, count)));
    held_.erase(0, count);
}

std::string without_credentials(std::string text) {
    for (auto at = text.find("://"); at != std::string::npos; at = text.find("://", at + 1)) {
        const auto start = at + 3;
        const auto authority =
            std::string_view(text).substr(start, text.find_first_of("/ \n", start) - start);
        if (const auto sign = authority.rfind('@'); sign != std::string_view::npos)
            text.erase(start, sign + 1);
    }
    return text;
}

}  // namespace evokernel::llm
