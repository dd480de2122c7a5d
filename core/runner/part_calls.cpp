#include "core/runner/part_calls.h"

#include <dlfcn.h>

#include <chrono>
#include <string>
#include <vector>

#include "core/runner/crash_report.h"

namespace evokernel::runner {
namespace {

using PartClock = std::chrono::steady_clock;
using RunPart = void (*)(int, void* const*, void* const*, const std::int64_t*, void*, void*);

// A `Run` is a plain function, so it finds these here.
RunPart run_part = nullptr;
const Device* marking_device = nullptr;
int number = 0;
std::vector<PartClock::time_point> moments;

void run_one(void* const* in, void* const* out, const std::int64_t* sizes, void* workspace, void* stream) {
    run_part(number, in, out, sizes, workspace, stream);
}

void run_each(void* const* in, void* const* out, const std::int64_t* sizes, void* workspace, void* stream) {
    if (marking_device == nullptr) moments.push_back(PartClock::now());
    for (int part = 0; part < number; ++part) {
        run_part(part, in, out, sizes, workspace, stream);
        if (marking_device == nullptr)
            moments.push_back(PartClock::now());
        else if (marking_device->end_part != nullptr)
            marking_device->end_part();
    }
}

}  // namespace

PartCalls::PartCalls(void* candidate, const Device* device, std::string_view order)
    : is_one_step_(order.starts_with("part ")) {
    run_part = reinterpret_cast<RunPart>(dlsym(candidate, "run_part"));
    marking_device = device;
    number = std::stoi(std::string(order.substr(order.find(' '))));
    moments.clear();
    moments.reserve(static_cast<std::size_t>(number) + 1);
}

bool PartCalls::is_about_parts(std::string_view order) { return order.starts_with("part"); }

Run PartCalls::run() const { return run_part == nullptr ? nullptr : is_one_step_ ? run_one : run_each; }

void PartCalls::say_times() {
    for (std::size_t end = 1; end < moments.size(); ++end) {
        const std::chrono::duration<double, std::micro> time = moments[end] - moments[end - 1];
        say("part\t" + std::to_string(time.count()) + "\t");
    }
}

}  // namespace evokernel::runner
