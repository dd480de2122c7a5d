#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace evokernel {

std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string_view trim(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);

/// Cuts `text` to about `limit` bytes, and says so.
std::string abridge(std::string_view text, std::size_t limit);

/// Replaces whatever cannot stand in a C identifier with underscores.
std::string identifier_from(std::string_view text);

/// Replaces control characters, so that other people's text cannot steer a terminal.
std::string printable(std::string_view text);

/// "812 us", "1.53 ms", "2.10 s".
std::string format_duration(double microseconds);

/// "512 B", "48.0 MiB".
std::string format_bytes(std::int64_t bytes);

/// Changes ASCII letters only, whatever the locale.
inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (auto& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

}  // namespace evokernel
