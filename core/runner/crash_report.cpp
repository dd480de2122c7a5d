#include "core/runner/crash_report.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/runner/protocol.h"

namespace evokernel::runner {
namespace {

const std::vector<Region>* known_regions = nullptr;
volatile sig_atomic_t tensors_off_limits = 0;

const link_map* candidate_map = nullptr;

constexpr int kMostFrames = 24;
using Message = std::array<char, 1024>;

/// The crash that this thread is describing.
thread_local Message* message_in_hand = nullptr;

/// Adds the offset of each of the candidate's frames.
void describe_stack(Message& message) {
    struct Walk {
        Message& message;
        int frames = 0;
    } walk{message};
    const auto visit = [](_Unwind_Context* context, void* state) {
        auto& [text, frames] = *static_cast<Walk*>(state);
        int is_exact = 0;
        const auto address = _Unwind_GetIPInfo(context, &is_exact);
        // A return address may already belong to the next line.
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        const auto* place = reinterpret_cast<const char*>(address);
        const auto offset = offset_in_candidate(place - (is_exact != 0 ? 0 : 1));
        if (offset == 0) return _URC_NO_REASON;
        const auto used = std::strlen(text.data());
        std::snprintf(text.data() + used, text.size() - used, "%s%zu", frames == 0 ? kAtOffset : ",", offset);
        return ++frames < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(visit, &walk);
}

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
    // Following a spoilt stack may crash too, and then what is known so far is said.
    if (message_in_hand == nullptr) {
        message_in_hand = &message;
        std::snprintf(message.data(), message.size(), "fault it crashed on %s", cause);
        if (signal == SIGSEGV) describe_access(message, static_cast<const char*>(details->si_addr));
        describe_stack(message);
    }
    say(message_in_hand->data());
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
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP})
        sigaction(signal, &action, nullptr);
}

void set_candidate(void* library) { dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&candidate_map)); }

std::size_t offset_in_candidate(const char* address) {
    Dl_info object{};
    void* map = nullptr;
    if (dladdr1(address, &object, &map, RTLD_DL_LINKMAP) == 0 || map != candidate_map) return 0;
    return static_cast<std::size_t>(address - static_cast<const char*>(object.dli_fbase));
}

void set_tensors_off_limits(bool off_limits) { tensors_off_limits = off_limits ? 1 : 0; }

}  // namespace evokernel::runner
