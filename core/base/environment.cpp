#include "core/base/environment.h"

#include <unistd.h>

#include <cstdlib>

namespace evokernel {

std::string environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::vector<std::string> whole_environment() {
    std::vector<std::string> variables;
    for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
    return variables;
}

fs::path expand_home(const std::string& path) {
    const auto home = environment_variable("HOME");
    return !home.empty() && path.starts_with("~/") ? home + path.substr(1) : path;
}

}  // namespace evokernel
