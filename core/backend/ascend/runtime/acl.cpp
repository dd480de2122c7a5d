#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "core/runner/accelerator/runtime.h"

namespace evokernel::runner {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kHugePagesFirst = 0;
constexpr int kAclHostToDevice = 1;
constexpr int kAclDeviceToHost = 2;
constexpr int kOfThisThread = 0;
constexpr std::uint64_t kGraceSeconds = 5;
constexpr std::uint64_t kSecondsUnderProfiler = 600;
constexpr double kJitterMicroseconds = 10;

/// Its heartbeat is lost, or its memory or its link has failed.
bool is_acl_device_fault(int status) { return status == 507010 || (status >= 507053 && status <= 507056); }

double microseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

class Acl final : public Runtime {
public:
    explicit Acl(const std::string& file) : library_(file) {
        require("aclInit", static_cast<const char*>(nullptr));
        if (library_.open_device("aclrtSetDevice") != 0) require("aclrtSetDevice", std::int32_t{0});
        limit_kernels();
        require("aclrtCreateStream", &stream_);
        require("aclrtCreateEvent", &start_);
        require("aclrtCreateEvent", &end_);
    }

    char* allocate(std::size_t bytes) override {
        char* memory = nullptr;
        return library_.call("aclrtMalloc", &memory, bytes, kHugePagesFirst) == 0 ? memory : nullptr;
    }
    void release(void* memory) override { require("aclrtFree", memory); }
    void upload(void* to, const void* from, std::size_t bytes) override {
        require("aclrtMemcpy", to, bytes, from, bytes, kAclHostToDevice);
    }
    void download(void* to, const void* from, std::size_t bytes) override {
        require("aclrtMemcpy", to, bytes, from, bytes, kAclDeviceToHost);
    }
    void fill(void* memory, char value, std::size_t bytes) override {
        require("aclrtMemset", memory, bytes, std::int32_t{static_cast<unsigned char>(value)}, bytes);
    }

    /// Streams do not wait for each other here, so the device starts idle, and work that outlasts our stream
    /// is added to its time.
    Timing time(const Work& work, void* flush, std::size_t flush_bytes) override {
        if (flush_bytes > 0)
            require("aclrtMemsetAsync", flush, flush_bytes, std::int32_t{0}, flush_bytes, stream_);
        require("aclrtSynchronizeDevice");
        const double idle_wait = wait_for_device();

        const auto began = Clock::now();
        require("aclrtRecordEvent", start_, stream_);
        work(stream_);
        // A launch that fails only prints that it has.
        blame(library_.call("aclrtGetLastError", kOfThisThread));
        blame(library_.call("aclrtRecordEvent", end_, stream_));
        blame(library_.call("aclrtSynchronizeStream", stream_));
        const double on_our_stream = microseconds_since(began);
        const double elsewhere = std::max(0.0, wait_for_device() - 2 * idle_wait - kJitterMicroseconds);

        float milliseconds = 0;
        require("aclrtEventElapsedTime", &milliseconds, start_, end_);
        return {milliseconds * 1e3 + elsewhere, on_our_stream + elsewhere};
    }

    void mark() override {
        if (marked_ == marks_.size()) require("aclrtCreateEvent", &marks_.emplace_back());
        blame(library_.call("aclrtRecordEvent", marks_[marked_++], stream_));
    }

    std::vector<double> take_marks() override {
        std::vector<double> microseconds(std::exchange(marked_, 0));
        for (std::size_t i = 0; i < microseconds.size(); ++i) {
            float milliseconds = 0;
            require("aclrtEventElapsedTime", &milliseconds, start_, marks_[i]);
            microseconds[i] = milliseconds * 1e3;
        }
        return microseconds;
    }

    std::string describe() override { return ""; }

private:
    /// Ending this process may not stop a kernel, which could then keep the card for 18 minutes. The
    /// verifier's own limit comes first, since it has the better message.
    void limit_kernels() const {
        const char* seconds = std::getenv("CALL_SECONDS");
        const std::uint64_t limit =
            seconds == nullptr ? kSecondsUnderProfiler : std::strtoull(seconds, nullptr, 10);
        std::uint64_t granted = 0;
        require("aclrtSetOpExecuteTimeOutV2", (limit + kGraceSeconds) * 1'000'000, &granted);
    }

    double wait_for_device() const {
        const auto began = Clock::now();
        blame(library_.call("aclrtSynchronizeDevice"));
        return microseconds_since(began);
    }

    std::string explain(int status) const {
        const auto* recent = library_.call<const char*>("aclGetRecentErrMsg");
        std::string text = "ACL error " + std::to_string(status);
        if (recent != nullptr) text += std::string(": ") + recent;
        std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\t'; }, ' ');
        return text;
    }

    template <class... Arguments>
    void require(const char* name, Arguments... arguments) const {
        if (const int status = library_.call(name, arguments...); status != 0)
            throw Failure{std::string("broken ") + name + " failed with " + explain(status)};
    }

    void blame(int status) const {
        if (is_acl_device_fault(status)) throw Failure{"broken the device failed with " + explain(status)};
        if (status != 0) throw Failure{"fault a kernel failed on the device with " + explain(status)};
    }

    Library library_;
    void* stream_ = nullptr;
    void* start_ = nullptr;
    void* end_ = nullptr;
    std::vector<void*> marks_;
    std::size_t marked_ = 0;
};

const bool kIsAdded = Runtime::add(
    "acl", [](const std::string& file) -> std::unique_ptr<Runtime> { return std::make_unique<Acl>(file); });

}  // namespace
}  // namespace evokernel::runner
