#include "core/execute/programs.h"

#include <algorithm>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/text.h"

namespace evokernel {

Command trusted_command(std::vector<std::string> arguments) {
    if (auto& program = arguments.front(); !contains(program, "/")) {
        const auto found = paths::find_on_path(program);
        if (!found) throw EnvironmentError("{} is not installed, or is not on PATH", program);
        program = *found;
    }
    return {std::move(arguments), whole_environment()};
}

Printed run_to_end(const Command& command, Seconds limit, const std::stop_token& stop) {
    Process process(command, stop);
    const auto status = process.wait(limit);
    return {status, process.output()};
}

std::string shell_quoted(std::string_view text) {
    const auto is_plain = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               contains("_-./:,", {&c, 1});
    };
    if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
    // tcsh looks for history even inside quotes.
    return "'" + replace_all(replace_all(std::string(text), "'", R"('\'')"), "!", R"('\!')") + "'";
}

std::string shell_line(const std::vector<std::string>& arguments) {
    auto words = arguments;
    for (auto& word : words) word = shell_quoted(word);
    return join(words, " ");
}

}  // namespace evokernel
