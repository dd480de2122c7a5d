#include "core/backend/ascend/emulator/division.h"

#include <dlfcn.h>
#include <ucontext.h>

#include <csignal>

#include "core/backend/ascend/emulator/core.h"

namespace evokernel_emu {

#if defined(__x86_64__)
namespace {

struct sigaction crash_report{};

/// Of a `div` or `idiv`: its prefixes, its opcode, and the bytes that name its operand.
std::size_t length_of_division(const std::uint8_t* code) {
    std::size_t length = 0;
    while ((code[length] & 0xFE) != 0xF6) ++length;
    const int mode = code[length + 1] >> 6;
    const bool has_index = mode != 3 && (code[length + 1] & 7) == 4;
    const int base = code[length + (has_index ? 2 : 1)] & 7;
    const std::size_t displacement = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
    return length + (has_index ? 3 : 2) + displacement;
}

bool is_in_emulator(const void* address) {
    Dl_info theirs{};
    Dl_info ours{};
    return dladdr(address, &theirs) != 0 && dladdr(&crash_report, &ours) != 0 &&
           theirs.dli_fbase == ours.dli_fbase;
}

void on_division(int signal, siginfo_t* details, void* context) {
    const auto* code = static_cast<const std::uint8_t*>(details->si_addr);
    if (running_core == nullptr || is_in_emulator(code))
        return crash_report.sa_sigaction(signal, details, context);
    warn({"division", "an integer is divided by zero, which gives no defined value on a device",
          "Check the divisor first", code + 1});
    auto& registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
    registers[REG_RAX] = registers[REG_RDX] = -1;
    registers[REG_RIP] += static_cast<greg_t>(length_of_division(code));
}

}  // namespace

void survive_divisions_by_zero() {
    struct sigaction action{};
    action.sa_sigaction = on_division;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGFPE, &action, &crash_report);
}
#else
void survive_divisions_by_zero() {}  // ARM does not trap either
#endif

}  // namespace evokernel_emu
