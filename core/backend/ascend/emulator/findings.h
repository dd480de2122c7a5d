#pragma once

#include <cstdint>
#include <sstream>
#include <string>
#include <string_view>

#include "core/backend/ascend/emulator/sites.h"
#include "core/runner/device.h"

/// How the emulator reports to the verifier.
namespace evokernel_emu {

template <class... Parts>
std::string text_of(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

void report_through(evokernel::runner::Say say);

void send_line(std::string line);

/// Sends one of the lines that core/runner/protocol.h lists.
template <class... Fields>
void report(const Fields&... fields) {
    std::ostringstream line;
    line.precision(12);
    ((line << fields << '\t'), ...);
    send_line(line.str());
}

/// Neither `problem` nor `remedy` ends in a full stop.
struct Finding {
    std::string_view rule;  ///< a short name such as "alignment"
    std::string problem;    ///< may hold kOtherLine
    std::string remedy;
    Site site = call_site();
    Site other = nullptr;
};
using evokernel::runner::kOtherLine;

/// Stops the kernel, as the hardware would.
[[noreturn, gnu::cold]] void fault(const Finding& finding);
[[noreturn, gnu::cold]] void fault(std::string_view rule, std::string problem, std::string remedy);

/// Notes what is risky but can pass on hardware. Each rule is reported once for each source line.
[[gnu::cold]] void warn(const Finding& finding);
[[gnu::cold]] void warn(std::string_view rule, std::string problem, std::string remedy);

/// Stops the kernel with no verdict: `what` is real, but the emulator lacks it.
[[noreturn, gnu::cold]] void not_emulated(std::string what);

/// Whether a warning would be news. Asking first spares a hot loop from wording it.
bool is_unreported(std::string_view rule, Site site);

}  // namespace evokernel_emu
