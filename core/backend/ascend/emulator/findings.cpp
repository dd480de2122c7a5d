#include "core/backend/ascend/emulator/findings.h"

#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/debugger.h"
#include "core/runner/kernel_output.h"

namespace evokernel_emu {
namespace {

constexpr std::size_t kMostWarnings = 24;

evokernel::runner::Say say_line = nullptr;
std::vector<std::pair<Site, std::string>> reported;

void send(const char* kind, const Finding& finding) {
    report(
        kind, finding.rule, offsets_of(with_callers(finding.site)), offsets_of(finding.other),
        text_of(finding.problem, running_core != nullptr ? text_of(" (", running_core->id().name(), ")") : "",
                ". ", finding.remedy));
}

[[noreturn]] void stop() {
    report_survey();
    std::fflush(nullptr);
    _exit(EXIT_FAILURE);
}

}  // namespace

void report_through(evokernel::runner::Say say) { say_line = say; }

void send_line(std::string line) {
    std::ranges::replace(line, '\n', ' ');
    say_line(line.c_str());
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
    static evokernel::runner::KernelOutput lines;
    if (lines.is_full()) return;
    va_list arguments;
    va_start(arguments, format);
    lines.print(say_line, offsets_of(call_site()), running_core != nullptr ? running_core->id().name() : "",
                format, arguments);
    va_end(arguments);
}

void trap(const char* assertion) {
    fault("trap", assertion != nullptr ? text_of("the assertion `", assertion, "` failed") : "it called Trap",
          "The kernel stopped itself");
}

}  // namespace evokernel_emu
