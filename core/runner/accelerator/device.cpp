// A GPU or an NPU, as the runner sees it. Its settings are "FLUSH_BYTES:RUNTIME:LIBRARY".
#include "core/runner/device.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "core/runner/accelerator/runtime.h"

namespace evokernel::runner {
namespace {

constexpr std::size_t kSlackBytes = 4096;
constexpr char kNotANumber = static_cast<char>(0xFF);  // so that a read beyond an input spoils the result
/// An NPU's copy moves whole blocks, and the device's allocator leaves room for that.
constexpr std::size_t kPaddingBytes = 32;
constexpr std::size_t kPieceBytes = 16 << 20;

/// A region's copy on the device, with watched slack on both sides.
struct Buffer {
    char* memory = nullptr;
    std::size_t bytes = 0;
    char poison = 0;

    char* data() const { return memory + kSlackBytes; }
};

class RealDevice {
public:
    RealDevice(Say say, const std::string& settings)
        : say_(say),
          runtime_(Runtime::open(settings.substr(settings.find(':') + 1))),
          flush_bytes_(std::stoull(settings)),
          flush_(runtime_->allocate(flush_bytes_)) {
        if (flush_ == nullptr) throw Failure{"broken the device's memory is full"};
    }

    double call(Run run, std::span<const Region> regions, const std::int64_t* sizes) {
        buffers_.resize(regions.size());
        std::vector<void*> inputs;
        std::vector<void*> outputs;
        for (std::size_t i = 0; i < regions.size(); ++i) {
            if (regions[i].use == RegionUse::Hidden) {
                inputs.push_back(
                    regions[i].begin);  // an address that neither the host nor the device can read
                continue;
            }
            make_room(regions, i);
            prepare(regions[i], buffers_[i]);
            (regions[i].writable ? outputs : inputs).push_back(buffers_[i].data());
            if (regions[i].also_input >= 0) inputs.at(regions[i].also_input) = buffers_[i].data();
        }
        const auto timing = runtime_->time(
            [&](void* stream) { run(inputs.data(), outputs.data(), sizes, outputs.back(), stream); }, flush_,
            flush_bytes_);
        for (std::size_t i = 0; i < regions.size(); ++i) {
            const auto& region = regions[i];
            if (region.use == RegionUse::Hidden) continue;
            check_slack(region, buffers_[i]);
            if (!region.writable)
                check_unchanged(region, buffers_[i]);
            else if ((i + 1 < regions.size() || region.use != RegionUse::Usual) && region.bytes > 0)
                runtime_->download(region.begin, buffers_[i].data(), region.bytes);
        }
        if (timing.whole_call_us > 0)
            say_(("figure\twhole call (us)\t" + std::to_string(timing.whole_call_us) + "\t").c_str());
        double start = 0;
        for (const double end : runtime_->take_marks()) {
            const double before = std::exchange(start, end);
            say_(("part\t" + std::to_string(end - before) + "\t").c_str());
        }
        return timing.device_us;
    }

    void end_part() { runtime_->mark(); }

private:
    void make_room(std::span<const Region> regions, std::size_t index) {
        auto& buffer = buffers_[index];
        const auto& region = regions[index];
        if (buffer.memory != nullptr && buffer.bytes == region.bytes) return;
        if (buffer.memory != nullptr) runtime_->release(buffer.memory);
        buffer = {runtime_->allocate(region.bytes + 2 * kSlackBytes), region.bytes};
        if (buffer.memory != nullptr) return;
        std::size_t tensor_bytes = 0;
        for (const auto& tensor : regions.first(regions.size() - 1)) tensor_bytes += tensor.bytes;
        const bool is_greedy = region.bytes > tensor_bytes;  // only the workspace can be
        throw Failure{std::string(is_greedy ? "fault" : "broken") + " the device has no room for " +
                      region.name + " (" + std::to_string(region.bytes) + " bytes)"};
    }

    /// The verifier has filled what holds no values with one byte, which it looks for afterwards.
    void prepare(const Region& region, Buffer& buffer) {
        const bool has_values =
            !region.writable || region.also_input >= 0 || region.use == RegionUse::Continued;
        buffer.poison = !has_values && region.bytes > 0 ? region.begin[0] : kNotANumber;
        runtime_->fill(buffer.memory, buffer.poison, region.bytes + 2 * kSlackBytes);
        if (has_values && region.bytes > 0) runtime_->upload(buffer.data(), region.begin, region.bytes);
    }

    void check_slack(const Region& region, const Buffer& buffer) {
        std::array<char, kSlackBytes> slack{};
        const auto is_touched = [&](char byte) { return byte != buffer.poison; };
        runtime_->download(slack.data(), buffer.memory, slack.size());
        if (std::ranges::any_of(slack, is_touched))
            throw Failure{std::string("fault it wrote before the start of ") + region.name};
        runtime_->download(slack.data(), buffer.data() + buffer.bytes, slack.size());
        const auto overrun = std::string("it wrote past the end of ") + region.name + " (" +
                             std::to_string(region.bytes) + " bytes)";
        if (std::ranges::any_of(std::span(slack).subspan(kPaddingBytes), is_touched))
            throw Failure{"fault " + overrun};
        if (std::ranges::any_of(slack, is_touched))
            say_(("warning\tpadding-write\t0\t0\t" + overrun + ". Write only the tail's own elements\t")
                     .c_str());
    }

    void check_unchanged(const Region& region, const Buffer& buffer) {
        std::vector<char> piece(std::min(region.bytes, kPieceBytes));
        for (std::size_t at = 0; at < region.bytes; at += piece.size()) {
            const auto bytes = std::min(piece.size(), region.bytes - at);
            runtime_->download(piece.data(), buffer.data() + at, bytes);
            if (std::memcmp(piece.data(), region.begin + at, bytes) != 0)
                throw Failure{std::string("fault it wrote to ") + region.name + "; inputs are read-only"};
        }
    }

    Say say_;
    std::unique_ptr<Runtime> runtime_;
    std::size_t flush_bytes_;
    char* flush_;
    std::vector<Buffer> buffers_;
};

Say report = nullptr;
RealDevice* device = nullptr;  // the process ends without destructors

template <class Action>
auto or_end(const Action& action) {
    try {
        return action();
    } catch (const Failure& failure) {
        report(failure.line.c_str());
        _exit(EXIT_FAILURE);
    }
}

void open_device(Say say, const char* settings) {
    report = say;
    device = or_end([&] { return new RealDevice(say, settings); });
}

double call_device(Run run, const Region* regions, std::size_t count, const std::int64_t* sizes) {
    return or_end([&] { return device->call(run, {regions, count}, sizes); });
}

void end_part() {
    or_end([] { device->end_part(); });
}

}  // namespace
}  // namespace evokernel::runner

extern "C" const evokernel::runner::Device evokernel_device{
    evokernel::runner::open_device, nullptr, evokernel::runner::call_device, evokernel::runner::end_part};
