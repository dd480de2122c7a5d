#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <span>
#include <sstream>
#include <string>
#include <utility>

#include "core/runner/crash_report.h"
#include "core/runner/part_calls.h"
#include "core/runner/protocol.h"
#include "core/runner/stopwatch.h"

namespace evokernel::runner {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kWarmUp{2};

[[noreturn]] void end_with(const std::string& line) {
    std::fflush(nullptr);
    say(line);
    _exit(EXIT_FAILURE);
}

/// `blame` is the protocol's word for a library that is at fault itself.
void* load_library(const char* file, const std::string& blame) {
    if (void* library = dlopen(file, RTLD_NOW)) return library;
    const std::string cause = dlerror();
    const int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, descriptor, 0) == MAP_FAILED) {
        const int refusal = errno;
        end_with(std::string("broken no code can be loaded from ") + file + ": " + std::strerror(refusal) +
                 (refusal == EPERM
                      ? ". If that is on a noexec mount, set XDG_CACHE_HOME to a folder elsewhere"
                      : ""));
    }
    // A library that it needs is the machine's to provide.
    end_with((cause.starts_with(file) ? blame : "broken") + " it could not be loaded: " + cause);
}

/// Empty once the verifier has gone. It sends nothing more until it is answered.
std::string next_order() {
    std::string order;
    std::array<char, 256> piece{};
    while (!order.ends_with('\n')) {
        const auto count = read(kChannel, piece.data(), piece.size());
        if (count <= 0) return "";
        order.append(piece.data(), static_cast<std::size_t>(count));
    }
    return order;
}

/// The candidate's buffers, each between two guards.
class Buffers {
public:
    /// A negative `memory` stands for zeros, which take no room until they are written.
    void* map(const char* name, int memory, bool writable, const Placement& place, int also_input,
              RegionUse use) {
        constexpr int kUnbacked = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        auto* reserved = static_cast<char*>(
            mmap(nullptr, place.pages_bytes + 2 * kGuardBytes, PROT_NONE, kUnbacked, -1, 0));
        if (reserved == MAP_FAILED ||
            mmap(reserved + kGuardBytes, place.pages_bytes, protection(writable, use),
                 MAP_FIXED | (memory < 0 ? kUnbacked : MAP_SHARED | MAP_POPULATE), memory,
                 memory < 0 ? 0 : static_cast<off_t>(place.pages_offset)) == MAP_FAILED) {
            end_with(std::string("broken there is no room for ") + name);
        }
        pages_.emplace_back(reserved + kGuardBytes, place.pages_bytes);
        return regions_
            .emplace_back(
                Region{name, pages_.back().data() + place.lead, place.bytes, writable, also_input, use})
            .begin;
    }

    void unmap() {
        for (const auto pages : pages_) munmap(pages.data() - kGuardBytes, pages.size() + 2 * kGuardBytes);
        pages_.clear();
        regions_.clear();
    }

    void set_reachable(bool reachable) const {
        set_tensors_off_limits(!reachable);
        for (std::size_t i = 0; i < pages_.size(); ++i) {
            mprotect(pages_[i].data(), pages_[i].size(),
                     reachable ? protection(regions_[i].writable, regions_[i].use) : PROT_NONE);
        }
    }

    const std::vector<Region>& regions() const { return regions_; }

private:
    static int protection(bool writable, RegionUse use) {
        return use == RegionUse::Hidden ? PROT_NONE : writable ? PROT_READ | PROT_WRITE : PROT_READ;
    }

    std::vector<std::span<char>> pages_;
    std::vector<Region> regions_;
};

void (*candidates_prepare)(void* const*, void*, void*) = nullptr;
std::size_t (*candidates_prepared_bytes)() = nullptr;

void prepare_as_run(void* const* in, void* const* /*out*/, const std::int64_t* /*sizes*/, void* prepared,
                    void* stream) {
    candidates_prepare(in, prepared, stream);
}

class Runner {
public:
    explicit Runner(std::span<char*> arguments) {
        std::istringstream sizes(arguments[4]);
        for (std::int64_t size = 0; sizes >> size;) sizes_.push_back(size);
        for (std::size_t i = 6; i + 1 < arguments.size(); i += 2)
            tensors_.push_back({arguments[i], std::stoul(arguments[i + 1])});
        std::istringstream inputs(arguments[5]);
        inputs >> input_count_;
        for (auto& output : std::span(tensors_).subspan(input_count_)) inputs >> output.also_input;
        std::string entry;
        prepares_ = inputs >> entry && entry == "prepare";
        for (std::size_t place = 0; prepares_ && inputs >> place;) tensors_.at(place).use = RegionUse::Hidden;
        report_crashes(buffers_.regions());
        if (arguments[2] != std::string_view("-")) {
            device_ = static_cast<const Device*>(dlsym(load_library(arguments[2], "broken"), kDeviceSymbol));
            device_->open([](const char* line) { say(line); }, arguments[3]);
        }
        void* candidate = candidate_ = load_library(arguments[1], "fault");
        set_candidate(candidate);
        uses_threads_ = dlsym(candidate, "GOMP_parallel") != nullptr;
        run_ = reinterpret_cast<Run>(dlsym(candidate, "run"));
        ask_workspace_ = reinterpret_cast<WorkspaceBytes>(dlsym(candidate, "workspace_bytes"));
        if (prepares_) take_prepare_for_run(candidate);
    }

    void serve() {
        say_ready();
        for (auto order = next_order(); !order.empty(); order = next_order()) {
            if (order[0] == 'r') {
                resize(std::istringstream(order.substr(order.find(' '))));
                continue;
            }
            if (order.starts_with("inspect ")) {
                device_->inspect(order.c_str() + order.find(' '), [] {
                    static std::string heard;
                    return (heard = next_order()).c_str();
                });
                say("done 0");
                continue;
            }
            estimates_ = order[0] == 'e';
            // Mapped only now, after the verifier has made room for the workspace.
            if (workspace_ == nullptr) map_buffers();
            if (PartCalls::is_about_parts(order)) {
                call_parts(PartCalls(candidate_, device_, order));
                continue;
            }
            const auto warm_until = Clock::now() + kWarmUp;
            auto report = order[0] == 't' && device_ == nullptr ? time_on_host() : call();
            while (order[0] == 'w' && Clock::now() < warm_until) report = call();
            std::fflush(nullptr);
            say("done " + report);
        }
    }

private:
    using WorkspaceBytes = std::size_t (*)(const std::int64_t*);

    struct Tensor {
        const char* name;
        std::size_t bytes;
        int also_input = -1;
        RegionUse use = RegionUse::Usual;
    };

    void take_prepare_for_run(void* candidate) {
        candidates_prepare = reinterpret_cast<decltype(candidates_prepare)>(dlsym(candidate, "prepare"));
        candidates_prepared_bytes = reinterpret_cast<std::size_t (*)()>(dlsym(candidate, "prepared_bytes"));
        run_ = prepare_as_run;
        ask_workspace_ = [](const std::int64_t*) { return candidates_prepared_bytes(); };
    }

    void say_ready() {
        workspace_bytes_ = ask_workspace_ != nullptr ? ask_workspace_(sizes_.data()) : 0;
        say("ready " + std::to_string(workspace_bytes_));
    }

    void resize(std::istringstream numbers) {
        for (auto& size : sizes_) numbers >> size;
        for (auto& tensor : tensors_) numbers >> tensor.bytes;
        buffers_.unmap();
        inputs_.clear();
        outputs_.clear();
        workspace_ = nullptr;
        say_ready();
    }

    void map_buffers() {
        const auto map = [&](const char* name, int memory, const Placement& place, int also_input,
                             RegionUse use) {
            return buffers_.map(name, estimates_ || use == RegionUse::Hidden ? -1 : memory,
                                memory != kInputMemory, place, also_input, use);
        };
        Placement previous;
        for (const auto& [name, bytes, also_input, use] : tensors_) {
            const bool is_input = inputs_.size() < input_count_;
            previous = place(!is_input && outputs_.empty() ? 0 : previous.end(), bytes);
            (is_input ? inputs_ : outputs_)
                .push_back(map(name, is_input ? kInputMemory : kOutputMemory, previous, also_input, use));
            if (also_input >= 0) inputs_.at(also_input) = outputs_.back();
        }
        workspace_ = map(prepares_ ? "`prepared`" : "the workspace", kWorkspaceMemory,
                         place(0, workspace_bytes_), -1, prepares_ ? RegionUse::Prepared : RegionUse::Usual);
    }

    std::string call() { return device_ != nullptr ? call_on_device() : call_on_host(); }

    void call_parts(const PartCalls& parts) {
        if (parts.run() == nullptr) end_with("fault it has no `run_part`");
        const auto whole = std::exchange(run_, parts.run());
        runs_one_part_ = parts.is_one_step();
        const auto report = device_ == nullptr && !runs_one_part_ ? time_on_host() : call();
        runs_one_part_ = false;
        run_ = whole;
        PartCalls::say_times();
        say("done " + report);
    }

    std::string call_on_host() {
        const auto start = Clock::now();
        run_(inputs_.data(), outputs_.data(), sizes_.data(), workspace_, nullptr);
        return std::to_string(std::chrono::nanoseconds(Clock::now() - start).count());
    }

    std::string time_on_host() {
        const Stopwatch stopwatch(uses_threads_);
        run_(inputs_.data(), outputs_.data(), sizes_.data(), workspace_, nullptr);
        const auto [time, lost] = stopwatch.stop();
        return std::to_string(time.count()) + " " + std::to_string(lost.count());
    }

    /// Launches only queue up, so the tensors can be out of reach for all of the host code.
    std::string call_on_device() {
        if (device_->call != nullptr) {
            auto all = buffers_.regions();
            for (auto& region : all) {
                if (runs_one_part_ && region.writable) region.use = RegionUse::Continued;
            }
            return std::to_string(device_->call(run_, all.data(), all.size(), sizes_.data()) * 1e3);
        }
        buffers_.set_reachable(false);
        run_(inputs_.data(), outputs_.data(), sizes_.data(), workspace_, &stream_);
        buffers_.set_reachable(true);
        const auto report =
            device_->synchronise(buffers_.regions().data(), buffers_.regions().size(), estimates_);
        if (report.launches == 0 && !prepares_ && !runs_one_part_)
            end_with("cheat `run` launched no kernel. Launch one with <<<blocks, nullptr, stream>>>");
        return std::to_string(report.microseconds * 1e3);
    }

    std::size_t input_count_ = 0;
    std::vector<Tensor> tensors_;
    Buffers buffers_;
    void* candidate_ = nullptr;
    Run run_ = nullptr;
    WorkspaceBytes ask_workspace_ = nullptr;
    const Device* device_ = nullptr;
    bool uses_threads_ = false;
    bool estimates_ = false;
    bool prepares_ = false;
    bool runs_one_part_ = false;
    std::vector<void*> inputs_;
    std::vector<void*> outputs_;
    std::vector<std::int64_t> sizes_;
    std::size_t workspace_bytes_ = 0;
    void* workspace_ = nullptr;
    char stream_ = 0;
};

}  // namespace
}  // namespace evokernel::runner

int main(int count, char** arguments) {
    if (count < 6) return EXIT_FAILURE;
    evokernel::runner::Runner({arguments, static_cast<std::size_t>(count)}).serve();
    _exit(EXIT_SUCCESS);  // without the candidate's destructors
}
