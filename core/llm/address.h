#pragma once

#include <string>
#include <string_view>

namespace evokernel::llm {

/// Whether it is a sound address for HTTP or HTTPS.
bool is_web_address(const std::string& address);

/// Whether it is plain HTTP to this machine, by name or by number.
bool is_plain_loopback(const std::string& address);

/// A variable may give only a host, as OLLAMA_HOST does; the port and path are then those of `usual`.
std::string complete_address(const std::string& given, const std::string& usual);

/// Joins an address and a path. People give addresses with the path's start, or all of it, or with a query.
/// `usual_base` comes before the path if the address has none of its own.
std::string url_of(const std::string& address, std::string_view path, const std::string& usual_base = "");

}  // namespace evokernel::llm
