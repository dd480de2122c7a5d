// Describes a device, or calls a candidate once on zeros, for a profiler to watch:
//   evokernel-device-call RUNTIME:LIBRARY [CANDIDATE SIZE_COUNT INPUT_COUNT SIZE... BYTES...]
#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>
#include <vector>

#include "core/runner/accelerator/runtime.h"

namespace evokernel::runner {
namespace {

constexpr std::size_t kSlackBytes = 512;

void* zeros(Runtime& runtime, std::size_t bytes) {
    char* memory = runtime.allocate(bytes + kSlackBytes);
    if (memory == nullptr) throw Failure{"broken the device's memory is full"};
    runtime.fill(memory, 0, bytes + kSlackBytes);
    return memory;
}

void call_once(Runtime& runtime, std::span<char*> arguments) {
    const Library candidate(arguments[0]);
    std::vector<std::int64_t> numbers;
    for (const char* number : arguments.subspan(1)) numbers.push_back(std::strtoll(number, nullptr, 10));
    const auto* sizes = numbers.data() + 2;
    std::vector<void*> tensors;
    for (const auto bytes : std::span(numbers).subspan(2 + static_cast<std::size_t>(numbers[0])))
        tensors.push_back(zeros(runtime, static_cast<std::size_t>(bytes)));
    void* workspace =
        zeros(runtime,
              candidate.has("workspace_bytes") ? candidate.call<std::size_t>("workspace_bytes", sizes) : 0);
    runtime.time(
        [&](void* stream) {
            candidate.call<void>("run", tensors.data(), tensors.data() + numbers[1], sizes, workspace,
                                 stream);
        },
        nullptr, 0);
}

}  // namespace
}  // namespace evokernel::runner

/// A GPU's driver does not start unless it can name its threads. Landlock lets only a job's first process do
/// that, and under a profiler this is not the first.
extern "C" FILE* fopen(const char* path, const char* mode) {
    static const auto kOpen = reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, "fopen"));
    const std::string_view name(path);
    return kOpen(name.starts_with("/proc/self/task/") && name.ends_with("/comm") ? "/dev/null" : path, mode);
}

int main(int count, char** arguments) {
    using namespace evokernel::runner;
    if (count != 2 && count < 5) return EXIT_FAILURE;
    try {
        const auto runtime = Runtime::open(arguments[1]);
        if (count == 2)
            std::fputs(runtime->describe().c_str(), stdout);
        else
            call_once(*runtime, {arguments + 2, arguments + count});
        return EXIT_SUCCESS;
    } catch (const Failure& failure) {
        std::puts(failure.line.substr(failure.line.find(' ') + 1).c_str());
        return EXIT_FAILURE;
    }
}
