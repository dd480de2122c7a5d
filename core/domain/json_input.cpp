#include "core/domain/json_input.h"

#include <nlohmann/json.hpp>

namespace evokernel {

bool is_too_deep(std::string_view json) {
    int depth = 0;
    bool is_in_string = false;
    for (std::size_t at = 0; at < json.size() && depth <= kDeepestJson; ++at) {
        const char c = json[at];
        if (c == '"') is_in_string = !is_in_string;
        if (c == '\\') ++at;
        if (!is_in_string && (c == '[' || c == '{')) ++depth;
        if (!is_in_string && (c == ']' || c == '}')) --depth;
    }
    return depth > kDeepestJson;
}

Json parse_input(std::string_view json) { return Json::parse(is_too_deep(json) ? "" : json, nullptr, false); }

}  // namespace evokernel
