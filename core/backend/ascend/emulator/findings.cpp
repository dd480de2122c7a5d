#include "core/backend/ascend/emulator/findings.h"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "core/backend/ascend/emulator/core.h"

// The linker's names for the two ends of this library's code.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], __etext[];
// NOLINTEND(bugprone-reserved-identifier)

namespace evokernel_emu {
namespace {

constexpr std::size_t kMostWarnings = 24;
constexpr int kMostPrintedBytes = 1 << 14;

evokernel::runner::Say say_line = nullptr;
std::vector<std::pair<Site, std::string>> reported;

void send(const char* kind, const Finding& finding) {
    report(
        kind, finding.rule, offset_of(finding.site), offset_of(finding.other),
        text_of(finding.problem, running_core != nullptr ? text_of(" (", running_core->id().name(), ")") : "",
                ". ", finding.remedy));
}

[[noreturn]] void stop() {
    std::fflush(nullptr);
    _exit(EXIT_FAILURE);
}

}  // namespace

void report_through(evokernel::runner::Say say) { say_line = say; }

void send_line(std::string line) {
    std::ranges::replace(line, '\n', ' ');
    say_line(line.c_str());
}

[[gnu::noinline]] Site call_site() {
    struct Frame {
        const Frame* caller;
        const char* return_address;
    };
    const auto* frame = static_cast<const Frame*>(__builtin_frame_address(0));
    while (frame->return_address >= __ehdr_start && frame->return_address < __etext) frame = frame->caller;
    return frame->return_address;
}

std::uintptr_t offset_of(Site site) {
    Dl_info object;
    if (site == nullptr || dladdr(site, &object) == 0) return 0;
    // The emulator's own kernels are called from the C library, and have no line.
    Dl_info c_library;
    if (dladdr(reinterpret_cast<const void*>(&_exit), &c_library) != 0 &&
        c_library.dli_fbase == object.dli_fbase)
        return 0;
    // A return address may already belong to the next line.
    return reinterpret_cast<std::uintptr_t>(site) - reinterpret_cast<std::uintptr_t>(object.dli_fbase) - 1;
}

bool is_unreported(std::string_view rule, Site site) {
    // The first of each rule is news however many came before, since the strict check rejects some rules.
    return std::ranges::none_of(reported, [&](const auto& earlier) {
        return earlier.second == rule && (earlier.first == site || reported.size() >= kMostWarnings);
    });
}

void fault(const Finding& finding) {
    std::fflush(nullptr);
    send("violation", finding);
    stop();
}

void warn(const Finding& finding) {
    if (!is_unreported(finding.rule, finding.site)) return;
    reported.emplace_back(finding.site, finding.rule);
    send("warning", finding);
}

void fault(std::string_view rule, std::string problem, std::string remedy) {
    fault({rule, std::move(problem), std::move(remedy)});
}

void warn(std::string_view rule, std::string problem, std::string remedy) {
    warn({rule, std::move(problem), std::move(remedy)});
}

void not_emulated(std::string what) {  // NOLINT(performance-unnecessary-value-param)
    report("lacking", what);
    stop();
}

void lack(const char* what) { not_emulated(what); }

void print(const char* format, ...) {
    static int printed = 0;
    if (printed > kMostPrintedBytes) return;
    va_list arguments;
    va_start(arguments, format);
    printed += std::vprintf(format, arguments);
    va_end(arguments);
}

void trap(const char* assertion) {
    fault("trap", assertion != nullptr ? text_of("the assertion `", assertion, "` failed") : "it called Trap",
          "The kernel stopped itself");
}

}  // namespace evokernel_emu
