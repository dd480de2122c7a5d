#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

namespace evokernel {

using Json = nlohmann::json;

/// The stored form of a domain value. Defined for the types listed at the end of json.cpp.
template <class T>
Json encode(const T& value);

/// Absent fields keep their defaults, so records from an earlier release still load.
template <class T>
T decode(const Json& json);

template <class T>
std::string to_json_text(const T& value, int indent = -1);

template <class T>
T from_json_text(std::string_view text);

/// Never throws on bytes that are not UTF-8, which compilers and kernels may print.
std::string dump(const Json& json, int indent = -1);

/// Copying or printing a value recurses, so JSON from outside may be nested no deeper.
constexpr int kDeepestJson = 64;

bool is_too_deep(std::string_view json);

/// Parses JSON that we did not write. The value is discarded if it is not JSON, or is nested too deeply.
Json parse_input(std::string_view json);

}  // namespace evokernel
