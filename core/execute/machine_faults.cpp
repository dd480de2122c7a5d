#include "core/execute/machine_faults.h"

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "core/base/text.h"
#include "core/execute/confine/status.h"

namespace evokernel {
namespace {

constexpr int kNotFound = 127;  // from a shell, or from the dynamic loader
constexpr int kSignalled = 128;

// Jobs run in the C locale.
constexpr std::array kRefusals{"No space left on device",
                               "Disk quota exceeded",
                               "Too many open files",
                               "Resource temporarily unavailable",
                               "Input/output error",
                               "Read-only file system",
                               "Stale file handle",
                               "Killed signal terminated",
                               "Terminated signal terminated",
                               "CPU time limit exceeded",
                               "terminated with signal 9",
                               "terminated with signal 15",
                               "error while loading shared libraries",
                               "failed to map segment",
                               "Thread creation failed"};

// Every job has limits of our own, and running into those is its own doing.
constexpr std::array kOutOfMemory{"Cannot allocate memory", "memory exhausted", "out of memory",
                                  "std::bad_alloc"};
constexpr std::array kFileTooLarge{"File size limit exceeded", "File too large"};

bool user_limits(int resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

bool quotes_source(std::string_view line) {
    return line.starts_with(' ') || contains(line, ": error: #error") || contains(line, ": warning: ") ||
           contains(line, ": note: ") || contains(line, "static assertion failed");
}

}  // namespace

bool was_ended_by_machine(int status) {
    constexpr std::array kFromOutside{SIGKILL, SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGXCPU};
    return status == kCannotStart || status == kNotFound ||
           std::ranges::count(kFromOutside, status - kSignalled) > 0;
}

bool tells_of_machine_fault(std::string_view output) {
    return output.starts_with("bwrap:") ||
           std::ranges::any_of(split(output, '\n'), [](std::string_view line) {
               const auto has_any = [&](const auto& phrases) {
                   return std::ranges::any_of(phrases,
                                              [&](const char* phrase) { return contains(line, phrase); });
               };
               return !quotes_source(line) &&
                      (has_any(kRefusals) || (has_any(kFileTooLarge) && user_limits(RLIMIT_FSIZE)) ||
                       (has_any(kOutOfMemory) && (user_limits(RLIMIT_AS) || user_limits(RLIMIT_DATA))));
           });
}

}  // namespace evokernel
