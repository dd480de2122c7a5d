#pragma once

#include "core/base/process.h"

// Running the user's own programs, which are trusted: with the user's environment, and outside the sandbox.
namespace evokernel {

/// `arguments` with all of this process's environment. Throws EnvironmentError if the first is not on PATH.
Command trusted_command(std::vector<std::string> arguments);

struct Printed {
    std::optional<int> status;  ///< nothing if the time ran out
    std::string text;

    bool succeeded() const { return status == 0; }
};

Printed run_to_end(const Command& command, Seconds limit, const std::stop_token& stop);

/// One word of a POSIX shell, whatever `text` holds.
std::string shell_quoted(std::string_view text);

/// A command line that a shell splits into exactly `arguments`.
std::string shell_line(const std::vector<std::string>& arguments);

}  // namespace evokernel
