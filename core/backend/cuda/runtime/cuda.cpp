#include <utility>

#include "core/runner/accelerator/runtime.h"

namespace evokernel::runner {
namespace {

constexpr int kHostToDevice = 1;
constexpr int kDeviceToHost = 2;
constexpr int kFlushes = 12;  // about a millisecond, in which the host can queue some hundred launches
// Every stream that a candidate can name waits for this one, and is waited for by it.
constexpr void* kLegacyStream = nullptr;

/// The device is taken, its memory has failed, or the driver is at a loss.
bool is_device_fault(int status) { return status == 46 || status == 214 || status == 999; }

class Cuda final : public Runtime {
public:
    explicit Cuda(const std::string& file) : library_(file) {
        if (library_.open_device("cudaSetDevice") != 0) require("cudaSetDevice", 0);
        require("cudaEventCreate", &start_);
        require("cudaEventCreate", &end_);
    }

    char* allocate(std::size_t bytes) override {
        char* memory = nullptr;
        return library_.call("cudaMalloc", &memory, bytes) == 0 ? memory : nullptr;
    }
    void release(void* memory) override { require("cudaFree", memory); }
    void upload(void* to, const void* from, std::size_t bytes) override {
        require("cudaMemcpy", to, from, bytes, kHostToDevice);
    }
    void download(void* to, const void* from, std::size_t bytes) override {
        require("cudaMemcpy", to, from, bytes, kDeviceToHost);
    }
    void fill(void* memory, char value, std::size_t bytes) override {
        require("cudaMemset", memory, int{value}, bytes);
    }

    /// The launches queue up behind the flush, so the time is the device's and not the host's.
    Timing time(const Work& work, void* flush, std::size_t flush_bytes) override {
        for (int pass = 0; flush_bytes > 0 && pass < kFlushes; ++pass)
            require("cudaMemsetAsync", flush, 0, flush_bytes, kLegacyStream);
        require("cudaEventRecord", start_, kLegacyStream);
        work(kLegacyStream);
        blame("a launch failed", library_.call("cudaGetLastError"));
        blame("a kernel failed", library_.call("cudaEventRecord", end_, kLegacyStream));
        blame("a kernel failed", library_.call("cudaDeviceSynchronize"));
        float milliseconds = 0;
        require("cudaEventElapsedTime", &milliseconds, start_, end_);
        return {milliseconds * 1e3};
    }

    void mark() override {
        if (marked_ == marks_.size()) require("cudaEventCreate", &marks_.emplace_back());
        blame("a kernel failed", library_.call("cudaEventRecord", marks_[marked_++], kLegacyStream));
    }

    std::vector<double> take_marks() override {
        std::vector<double> microseconds(std::exchange(marked_, 0));
        for (std::size_t i = 0; i < microseconds.size(); ++i) {
            float milliseconds = 0;
            require("cudaEventElapsedTime", &milliseconds, start_, marks_[i]);
            microseconds[i] = milliseconds * 1e3;
        }
        return microseconds;
    }

    std::string describe() override {
        const auto line = [&](const char* name, int attribute) {
            int value = 0;
            library_.call("cudaDeviceGetAttribute", &value, attribute, 0);
            return std::string(name) + " " + std::to_string(value) + "\n";
        };
        return line("cores", 16) + line("memory_khz", 36) + line("memory_bits", 37) +
               line("cache_bytes", 38) + line("major", 75) + line("minor", 76) + line("shared_bytes", 97);
    }

private:
    std::string explain(int status) const {
        return std::string(library_.call<const char*>("cudaGetErrorString", status)) + " (CUDA error " +
               std::to_string(status) + ")";
    }

    template <class... Arguments>
    void require(const char* name, Arguments... arguments) const {
        if (const int status = library_.call(name, arguments...); status != 0)
            throw Failure{std::string("broken ") + name + " failed: " + explain(status)};
    }

    void blame(const char* what, int status) const {
        if (status != 0)
            throw Failure{std::string(is_device_fault(status) ? "broken " : "fault ") + what + ": " +
                          explain(status)};
    }

    Library library_;
    void* start_ = nullptr;
    void* end_ = nullptr;
    std::vector<void*> marks_;
    std::size_t marked_ = 0;
};

const bool kIsAdded = Runtime::add(
    "cuda", [](const std::string& file) -> std::unique_ptr<Runtime> { return std::make_unique<Cuda>(file); });

}  // namespace
}  // namespace evokernel::runner
