#include "core/backend/ascend/emulator/traffic.h"

#include <algorithm>
#include <cmath>

#include "core/backend/ascend/emulator/global_memory.h"

namespace evokernel_emu {
namespace {

constexpr std::uint64_t kLineBytes = 128;
constexpr std::uint64_t kPlaceBytes = 512;
constexpr std::uint64_t kPlacesPerSample = 32;
constexpr double kSampleBytes = kPlaceBytes * kPlacesPerSample;
constexpr std::uint32_t kEpochs = 1 << 18;
constexpr std::uint64_t kTouchesPerEpoch = 16;

// The first copies are all compared between cores, and then one in this many.
constexpr std::uint64_t kCopiesPerSample = 16;

std::size_t index_of(const Tensor& tensor) {
    return static_cast<std::size_t>(&tensor - global_memory.tensors.data());
}

std::uint64_t mixed(std::uint64_t number) {
    number = (number ^ number >> 31) * 0x9E3779B97F4A7C15;
    return (number ^ number >> 29) * 0xBF58476D1CE4E5B9;
}

}  // namespace

double ReuseHistory::distance_of(std::size_t distance_class) {
    return std::exp2(static_cast<double>(distance_class) / 4);
}

void ReuseHistory::add_to_epoch(std::uint32_t epoch, std::int32_t places) {
    for (; epoch < kEpochs; epoch += epoch & -epoch) by_epoch_[epoch] += places;
}

std::int32_t ReuseHistory::places_up_to(std::uint32_t epoch) const {
    std::int32_t places = 0;
    for (; epoch > 0; epoch &= epoch - 1) places += by_epoch_[epoch];
    return places;
}

void ReuseHistory::touch(std::size_t tensor, std::uint64_t first, std::uint64_t bytes) {
    for (auto place = first / kPlaceBytes; place * kPlaceBytes < first + bytes; ++place) {
        const auto key = mixed(place + (std::uint64_t{tensor} << 48));
        if ((key >> 32) % kPlacesPerSample != 0) continue;
        by_epoch_.resize(kEpochs);
        distinct.resize(std::max(distinct.size(), tensor + 1));
        const auto now = static_cast<std::uint32_t>(
            std::min<std::uint64_t>(1 + touches_++ / kTouchesPerEpoch, kEpochs - 1));
        const auto [last, is_new] = last_epochs_.try_emplace(key, now);
        if (is_new) {
            distinct[tensor] += kSampleBytes;
        } else {
            const auto since = static_cast<double>(std::ssize(last_epochs_) - places_up_to(last->second));
            again[static_cast<std::size_t>(std::lround(4 * std::log2(1 + since * kSampleBytes)))] +=
                kSampleBytes;
            add_to_epoch(std::exchange(last->second, now), -1);
        }
        add_to_epoch(now, 1);
    }
}

void ReuseHistory::close() {
    last_epochs_ = decltype(last_epochs_)();
    by_epoch_ = decltype(by_epoch_)();
}

double straddling_bytes(std::uint64_t offset, std::uint64_t bytes) {
    return offset % kLineBytes != 0 && bytes >= 2 * kLineBytes ? static_cast<double>(kPlaceBytes - kLineBytes)
                                                               : 0;
}

void Traffic::count_row(const Tensor& tensor, const char* row, std::uint64_t bytes, bool bypasses_l2) {
    const auto offset = static_cast<std::uint64_t>(row - tensor.begin);
    const auto whole_lines = (offset % kLineBytes + bytes + kLineBytes - 1) / kLineBytes * kLineBytes;
    (bypasses_l2 ? bypassing : cached) += static_cast<double>(whole_lines);
    misaligned += straddling_bytes(offset, bytes);
    if (!bypasses_l2) note_use(tensor, row - offset % kLineBytes, whole_lines);
}

void Traffic::note_use(const Tensor& tensor, const char* first, std::uint64_t bytes) {
    if (global_memory.may_exceed_l2)
        reuse.touch(index_of(tensor), static_cast<std::uint64_t>(first - tensor.begin), bytes);
}

void Traffic::note_copy_in(const Tensor& tensor, const char* first, double cycles) {
    const auto number = copies_in++;
    if (number >= kCopiesPerSample && number % kCopiesPerSample != 0) {
        reads.back().cycles += cycles;
        return;
    }
    const auto place =
        static_cast<std::uint64_t>(first - tensor.begin) + (std::uint64_t{index_of(tensor)} << 48);
    reads.push_back({mixed(place) + number, cycles});
}

}  // namespace evokernel_emu
