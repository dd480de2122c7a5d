#include "core/base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace evokernel {

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    while (!text.empty()) {
        const auto end = std::min(text.find(separator), text.size());
        parts.push_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view kSpace = " \t\r\n";
    const auto first = text.find_first_not_of(kSpace);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
        text.replace(at, from.size(), to);
    }
    return text;
}

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::string abridge(std::string_view text, std::size_t limit) {
    if (text.size() <= limit) return std::string(text);
    while (limit > 0 && (text[limit] & 0xC0) == 0x80) --limit;  // keep UTF-8 sequences whole
    return fmt::format("{}\n[{} more bytes left out]", text.substr(0, limit), text.size() - limit);
}

std::string identifier_from(std::string_view text) {
    std::string name(text);
    std::ranges::replace_if(name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; }, '_');
    return name;
}

std::string format_duration(double microseconds) {
    const auto with_unit = [](double value, std::string_view unit) {
        return fmt::format("{:.{}f} {}", value,
                           value > 0 && value < 0.1 ? 4
                           : value < 10             ? 2
                           : value < 100            ? 1
                                                    : 0,
                           unit);
    };
    if (microseconds < 1e3) return with_unit(microseconds, "us");
    if (microseconds < 1e6) return with_unit(microseconds / 1e3, "ms");
    return with_unit(microseconds / 1e6, "s");
}

std::string format_bytes(std::int64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    auto value = static_cast<double>(bytes);
    for (const auto* unit : {"KiB", "MiB"}) {
        value /= 1024;
        if (value < 1024) return fmt::format("{:.1f} {}", value, unit);
    }
    return fmt::format("{:.1f} GiB", value / 1024);
}

}  // namespace evokernel
