// Applies limits to itself, then becomes the given program:
//   evokernel-confine [--memory N] [--file-size N] [--tasks N] [--read PATH] [--write PATH]
//                     [--filter may-fork|no-fork] [--sockets local] -- PROGRAM ARGUMENTS...
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "core/execute/confine/confine.h"
#include "core/execute/confine/status.h"

namespace {

using evokernel::kCannotStart;

void limit(int resource, const char* amount) {
    rlimit bounds{};
    getrlimit(resource, &bounds);
    bounds.rlim_cur = bounds.rlim_max = std::min<rlim_t>(bounds.rlim_max, std::strtoull(amount, nullptr, 10));
    setrlimit(resource, &bounds);
}

/// So that a job's fate does not hang on the soft limits of the user's shell.
void allow(int resource, rlim_t amount) {
    rlimit bounds{};
    getrlimit(resource, &bounds);
    bounds.rlim_cur = std::min(bounds.rlim_max, std::max(bounds.rlim_cur, amount));
    setrlimit(resource, &bounds);
}

int fail(const char* action) {
    std::perror(action);
    return kCannotStart;
}

}  // namespace

int main(int count, char** arguments) {
    using namespace evokernel::confine;
    std::vector<std::string> readable;
    std::vector<std::string> writable;
    std::string_view filter;
    bool has_local_sockets = false;
    int next = 1;
    for (; next + 1 < count && arguments[next] != std::string_view("--"); next += 2) {
        const std::string_view option = arguments[next];
        const char* value = arguments[next + 1];
        if (option == "--memory") limit(RLIMIT_DATA, value);
        if (option == "--file-size") limit(RLIMIT_FSIZE, value);
        if (option == "--tasks") limit(RLIMIT_NPROC, value);
        if (option == "--read") readable.emplace_back(value);
        if (option == "--write") writable.emplace_back(value);
        if (option == "--filter") filter = value;
        if (option == "--sockets") has_local_sockets = true;
    }
    if (next + 1 >= count) return kCannotStart;

    limit(RLIMIT_CORE, "0");
    allow(RLIMIT_NOFILE, 1024);
    allow(RLIMIT_STACK, 8 << 20);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    if (!readable.empty() && !restrict_files(readable, writable)) return fail("landlock");
    if (!filter.empty() && !restrict_system_calls(filter == "may-fork", has_local_sockets))
        return fail("seccomp");
    execv(arguments[next + 1], arguments + next + 1);
    return fail(arguments[next + 1]);
}
