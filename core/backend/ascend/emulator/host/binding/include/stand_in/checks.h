#pragma once

#include <sstream>
#include <stdexcept>

namespace c10 {

using Error = std::runtime_error;

template <class... Parts>
std::string str(const Parts&... parts) {
    std::ostringstream text;
    ((text << parts), ...);
    return text.str();
}

template <class... Parts>
[[noreturn]] void check_failed(const char* condition, const Parts&... parts) {
    throw Error(sizeof...(parts) == 0 ? str("Expected ", condition, " to be true, but got false.")
                                      : str(parts...));
}

}  // namespace c10

#define TORCH_CHECK(condition, ...) \
    if (!(condition)) ::c10::check_failed(#condition, ##__VA_ARGS__)
#define TORCH_INTERNAL_ASSERT TORCH_CHECK
#define AT_ASSERT TORCH_CHECK
#define AT_ASSERTM TORCH_CHECK
#define AT_ERROR(...) TORCH_CHECK(false, __VA_ARGS__)
#define TORCH_WARN(...) static_cast<void>(::c10::str(__VA_ARGS__))
