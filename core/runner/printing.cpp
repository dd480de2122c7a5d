// These take the place of the C library's for a candidate, so that what it prints has a line.
#include "core/runner/crash_report.h"
#include "core/runner/kernel_output.h"

namespace evokernel::runner {
namespace {

int print_list(const void* caller, const char* format, va_list arguments) {
    static KernelOutput lines;
    if (lines.is_full()) return std::vprintf(format, arguments);
    // A return address may already belong to the next line.
    const auto offset = offset_in_candidate(static_cast<const char*>(caller) - 1);
    return lines.print([](const char* line) { say(line); }, std::to_string(offset), "", format, arguments);
}

int print_from(const void* caller, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int count = print_list(caller, format, arguments);
    va_end(arguments);
    return count;
}

}  // namespace

// By other names, since the headers may define these inline.
extern "C" int own_printf(const char* format, ...) __asm__("printf");
extern "C" int own_checked_printf(int level, const char* format, ...) __asm__("__printf_chk");
extern "C" int own_puts(const char* text) __asm__("puts");
extern "C" int own_putchar(int letter) __asm__("putchar");

int own_printf(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int count = print_list(__builtin_return_address(0), format, arguments);
    va_end(arguments);
    return count;
}

int own_checked_printf(int /*level*/, const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int count = print_list(__builtin_return_address(0), format, arguments);
    va_end(arguments);
    return count;
}

int own_puts(const char* text) { return print_from(__builtin_return_address(0), "%s\n", text); }

int own_putchar(int letter) {
    print_from(__builtin_return_address(0), "%c", letter);
    return letter;
}

}  // namespace evokernel::runner
