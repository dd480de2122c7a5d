#include "core/runner/stopwatch.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <optional>

#include "core/base/descriptor.h"

namespace evokernel::runner {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;
using Clock = std::chrono::steady_clock;

constexpr int kMostGatherings = 4;
constexpr auto kGathered = 20us;
/// In a longer call, refilling the cache after another process has had the core costs little.
constexpr auto kLongCall = 2ms;

/// The calling thread's clocks.
struct Moment {
    rusage usage{};
    std::optional<nanoseconds> queued;  ///< waiting for a core, where the kernel counts that
    nanoseconds running{};
    Clock::time_point wall;

    Moment() {
        thread_local const Descriptor figures(open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC));
        std::array<char, 96> text{};
        long long count = 0;
        if (pread(figures.get(), text.data(), text.size() - 1, 0) > 0 &&
            std::sscanf(text.data(), "%*s %lld", &count) == 1)
            queued = nanoseconds(count);
        getrusage(RUSAGE_THREAD, &usage);
        timespec time{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        running = std::chrono::seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
        wall = Clock::now();
    }
};

struct Lap {
    nanoseconds running{};
    nanoseconds lost{};
};

/// What the calling thread has done since it last called this.
Lap own_lap() {
    thread_local std::optional<Moment> last;
    const Moment now;
    const auto before = std::exchange(last, now).value_or(now);
    const auto running = now.running - before.running;
    // Some virtual kernels count processor time only in ticks.
    if (running == 0ns) return {};
    const auto absent = std::max<nanoseconds>(now.wall - before.wall - running, 0ns);
    // Unless it went to sleep, all of its absence was forced on it: by other work, a quota or the hypervisor.
    if (now.usage.ru_nvcsw == before.usage.ru_nvcsw) return {running, absent};
    if (now.queued && before.queued) return {running, *now.queued - *before.queued};
    return {running, now.usage.ru_nivcsw == before.usage.ru_nivcsw ? 0ns : absent};
}

nanoseconds lost_by_any_thread() {
    std::int64_t most = 0;
#pragma omp parallel reduction(max : most)
    most = own_lap().lost.count();
    return nanoseconds(most);
}

}  // namespace

Stopwatch::Stopwatch(bool uses_threads) : uses_threads_(uses_threads) {
    if (uses_threads) {
        lost_by_any_thread();
        for (int tries = 0; tries < kMostGatherings && lost_by_any_thread() > kGathered;) ++tries;
    } else {
        own_lap();
    }
    start_ = Clock::now();
}

Stopwatch::Reading Stopwatch::stop() const {
    const nanoseconds time = Clock::now() - start_;
    if (uses_threads_) return {time, lost_by_any_thread()};
    // A single thread waits for no other, so its processor time is what the call takes when left alone.
    const auto [running, lost] = own_lap();
    return running > kLongCall ? Reading{std::min(time, running), 0ns} : Reading{time, lost};
}

}  // namespace evokernel::runner
