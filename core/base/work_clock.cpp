#include "core/base/work_clock.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "core/base/error.h"
#include "core/base/machine.h"

namespace evokernel {
namespace {

constexpr auto kOwnThread = "/proc/thread-self";
constexpr Seconds kFirstSample{0.1};
constexpr double kSamplesPerLimit = 50;
/// After a longer gap between two questions, it was this process that did not run.
constexpr Seconds kLongestGap{0.5};
constexpr double kMostStretch = 30;
constexpr Seconds kLeastPatience{120};

/// The fields of a `stat` file, numbered from 1 as in proc(5). A process may end at any moment, and then has
/// none.
class Status {
public:
    explicit Status(const fs::path& folder) {
        std::ifstream file(folder / "stat");
        std::string line;
        std::getline(file, line);
        std::istringstream after_name(line.substr(line.rfind(')') + 1));
        fields_.assign(std::istream_iterator<std::string>(after_name), {});
    }

    char state() const { return fields_.empty() ? 'X' : fields_.front().front(); }

    std::int64_t sum(std::size_t first, std::size_t last) const {
        std::int64_t total = 0;
        for (auto field = first; field <= last && field - kState < fields_.size(); ++field)
            total += std::strtoll(fields_[field - kState].c_str(), nullptr, 10);
        return total;
    }

private:
    static constexpr std::size_t kState = 3;

    std::vector<std::string> fields_;
};

Seconds queued_in(const fs::path& thread) {
    std::int64_t running = 0;
    std::int64_t queued = 0;
    std::ifstream(thread / "schedstat") >> running >> queued;
    return std::chrono::nanoseconds(queued);
}

std::vector<fs::path> entries_of(const fs::path& folder) {
    std::vector<fs::path> entries;
    std::error_code gone;
    for (fs::directory_iterator entry(folder, gone), end; !gone && entry != end; entry.increment(gone))
        entries.push_back(entry->path());
    return entries;
}

}  // namespace

SessionWatch::SessionWatch(pid_t session) : processes_(entries_of("/proc")) {
    std::erase_if(processes_, [&](const fs::path& folder) {
        const pid_t id = std::atoi(folder.filename().c_str());
        return id == 0 || getsid(id) != session;
    });
}

SessionWatch::Figures SessionWatch::read() const {
    static const auto ticks_per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
    Figures figures;
    for (const auto& process : processes_) {
        const Status status(process);
        figures.processor_time += Seconds(static_cast<double>(status.sum(14, 17)) / ticks_per_second);
        figures.pages_read += status.sum(12, 13);
        figures.is_stopped = figures.is_stopped || status.state() == 'T';
        for (const auto& thread : entries_of(process / "task"))
            figures.runnable += Status(thread).state() == 'R' ? 1 : 0;
    }
    return figures;
}

std::map<fs::path, Seconds> SessionWatch::queued() const {
    std::map<fs::path, Seconds> times{{kOwnThread, queued_in(kOwnThread)}};
    for (const auto& process : processes_) {
        for (const auto& thread : entries_of(process / "task")) times[thread] = queued_in(thread);
    }
    return times;
}

Seconds WorkClock::worked_since(const SessionWatch::Figures& now) const {
    if (!sample_) return unsampled_;
    const bool is_asleep = now.runnable == 0 && !now.is_stopped && now.pages_read == sample_->pages_read;
    if (is_asleep) return unsampled_;
    const auto computed = now.processor_time - sample_->processor_time;
    return std::clamp(computed / std::clamp(now.runnable, 1, this_machine().cores), Seconds(0), unsampled_);
}

bool WorkClock::has_run_out() {
    const auto before = std::exchange(asked_, Clock::now());
    const auto gap = std::min<Seconds>(asked_ - before, kLongestGap);
    elapsed_ += gap;
    unsampled_ += gap;
    if (unsampled_ < (sample_ ? std::max(kFirstSample, limit_ / kSamplesPerLimit) : kFirstSample))
        return false;

    const auto now = SessionWatch(session_).read();
    worked_ += worked_since(now);
    sample_ = now;
    unsampled_ = {};
    if (worked_ < limit_ && elapsed_ > std::max(kLeastPatience, kMostStretch * limit_)) {
        throw EnvironmentError("this machine is too busy: in {:.0f} s, a job got to run for only {:.1f} s",
                               elapsed_.count(), worked_.count());
    }
    return worked_ >= limit_;
}

}  // namespace evokernel
