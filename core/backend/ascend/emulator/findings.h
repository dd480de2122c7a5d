#pragma once

#include <string>
#include <string_view>

#include "core/backend/ascend/emulator/operation.h"
#include "core/runner/device.h"

/// How the emulator reports to the verifier. See also `fault` and `warn` in operation.h.
namespace evokernel_emu {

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

/// Where the kernel called into the emulator.
Site call_site();

/// A site as the verifier wants it: its offset in the candidate's library.
std::uintptr_t offset_of(Site site);

struct Finding {
    std::string_view rule;
    std::string problem;  ///< may hold kOtherLine
    std::string remedy;
    Site site = call_site();
    Site other = nullptr;
};
using evokernel::runner::kOtherLine;

[[noreturn, gnu::cold]] void fault(const Finding& finding);
[[gnu::cold]] void warn(const Finding& finding);

/// Whether a warning would be news. Asking first spares a hot loop from wording it.
bool is_unreported(std::string_view rule, Site site);

}  // namespace evokernel_emu
