#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace evokernel {

/// Base of every fault that is reported to the user. A kernel that fails is a verdict, not an error.
class Error : public std::runtime_error {
public:
    template <class... Arguments>
    explicit Error(fmt::format_string<Arguments...> format, Arguments&&... arguments)
        : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// Something the user gave is wrong: a file, a flag, a setting.
class InputError : public Error {
public:
    using Error::Error;
};

/// The machine let us down: a missing tool, a full disk.
class EnvironmentError : public Error {
public:
    using Error::Error;
};

/// Other work on the machine kept a timing from being taken. It may well succeed later.
class Disturbed : public EnvironmentError {
public:
    using EnvironmentError::EnvironmentError;
};

/// The work was asked to stop.
class Cancelled : public Error {
public:
    Cancelled() : Error("stopped") {}
};

/// Throws an EnvironmentError that names `action` and the cause in errno.
[[noreturn]] void throw_system_error(std::string_view action);

}  // namespace evokernel
