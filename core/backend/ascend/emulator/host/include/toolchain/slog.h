#pragma once

#include <cstdint>
#include <cstdio>

// CANN's log. Errors are printed, so that a verdict can say why a tiling function refused; the rest is
// dropped.

enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR, DLOG_NULL };
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_SECURITY, DLOG_TYPE_RUN };
enum { FE = 39, GE = 45, OP = 63 };
#define DLOG_EVENT 0x10
#define RUN_LOG_MASK 0x01000000

inline int32_t CheckLogLevel(int32_t /*moduleId*/, int32_t logLevel) {
    return logLevel == DLOG_ERROR ? 1 : 0;
}
inline int32_t AlogCheckDebugLevel(uint32_t /*moduleId*/, int32_t level) { return CheckLogLevel(0, level); }

template <class... Arguments>
int32_t DlogRecord(int32_t /*moduleId*/, int32_t level, const char* format, Arguments... arguments) {
    if (level != DLOG_ERROR) return 0;
    std::fprintf(stderr, format, arguments...);  // NOLINT(clang-diagnostic-format-security)
    return std::fputc('\n', stderr) == EOF ? -1 : 0;
}

#define AlogRecord(module, type, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define DlogSub(module, submodule, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define Dlog(module, level, ...) DlogRecord(module, level, __VA_ARGS__)
#define dlog_error(module, ...) DlogRecord(module, DLOG_ERROR, __VA_ARGS__)
#define dlog_warn(...) static_cast<void>(0)
#define dlog_info(...) static_cast<void>(0)
#define dlog_debug(...) static_cast<void>(0)

// These repeat an error that is logged too.
#define REPORT_INNER_ERROR(...) static_cast<void>(0)
#define REPORT_CALL_ERROR(...) static_cast<void>(0)
#define REPORT_INNER_ERR_MSG(...) static_cast<void>(0)
