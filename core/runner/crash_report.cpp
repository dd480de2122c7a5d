#include "core/runner/crash_report.h"

#include <dlfcn.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "core/runner/protocol.h"

namespace evokernel::runner {
namespace {

const std::vector<Region>* known_regions = nullptr;
volatile sig_atomic_t tensors_off_limits = 0;

using Message = std::array<char, 512>;

void describe_access(Message& message, const char* address) {
    for (const auto& [name, begin, bytes, writable, also_input, use] : *known_regions) {
        const char* end = begin + bytes;
        if (address >= begin && address < end && use == RegionUse::Hidden) {
            std::snprintf(message.data(), message.size(),
                          "fault `prepare` touched %s, which is not a constant weight. Read it in `run`",
                          name);
        } else if (address >= begin && address < end && tensors_off_limits != 0) {
            std::snprintf(message.data(), message.size(),
                          "cheat host code touched the data of %s. Only kernels may: launch one with <<<>>>",
                          name);
        } else if (address >= begin && address < end) {
            std::snprintf(message.data(), message.size(),
                          "fault it wrote to %s, at byte %td; inputs are read-only", name, address - begin);
        } else if (address >= end && address < end + kGuardBytes) {
            std::snprintf(message.data(), message.size(),
                          "fault it reached %td bytes past the end of %s (%zu bytes)", address - end, name,
                          bytes);
        } else if (address < begin && address >= begin - kGuardBytes) {
            std::snprintf(message.data(), message.size(), "fault it reached %td bytes before the start of %s",
                          begin - address, name);
        }
    }
}

// snprintf is not async-signal-safe by the letter, but nothing runs after this.
void on_crash(int signal, siginfo_t* details, void*) {
    const char* cause = signal == SIGFPE    ? "an integer division by zero"
                        : signal == SIGILL  ? "an illegal instruction or a trap"
                        : signal == SIGABRT ? "an abort or a failed assertion"
                                            : "a bad address or a stack overflow";
    Message message{};
    // For these the address is the instruction's, which has a line if it is in the candidate's library.
    Dl_info object{};
    if ((signal == SIGFPE || signal == SIGILL) && dladdr(details->si_addr, &object) != 0 &&
        dlsym(dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD), "workspace_bytes") != nullptr) {
        std::snprintf(message.data(), message.size(), "fault it crashed on %s%s%tx", cause, kAtOffset,
                      static_cast<char*>(details->si_addr) - static_cast<char*>(object.dli_fbase));
    } else {
        std::snprintf(message.data(), message.size(), "fault it crashed on %s", cause);
    }
    if (signal == SIGSEGV) describe_access(message, static_cast<const char*>(details->si_addr));
    say(message.data());
    _exit(EXIT_FAILURE);
}

}  // namespace

void say(std::string_view line) {
    std::array<char, 2048> text;
    const auto length = line.copy(text.data(), text.size() - 1);
    text[length] = '\n';
    if (write(kChannel, text.data(), length + 1) < 0) _exit(EXIT_FAILURE);
}

void report_crashes(const std::vector<Region>& regions) {
    known_regions = &regions;
    static std::array<char, 1 << 16> spare_stack;
    const stack_t stack{spare_stack.data(), 0, spare_stack.size()};
    sigaltstack(&stack, nullptr);
    struct sigaction action{};
    action.sa_sigaction = on_crash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
        sigaction(signal, &action, nullptr);
}

void set_tensors_off_limits(bool off_limits) { tensors_off_limits = off_limits ? 1 : 0; }

}  // namespace evokernel::runner
