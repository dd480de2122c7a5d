#include "core/backend/ascend/emulator/data_cache.h"

#include <algorithm>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/global_memory.h"

namespace evokernel_emu {
namespace {

std::uintptr_t line_number(const void* address) {
    return reinterpret_cast<std::uintptr_t>(address) / DataCache::kLineBytes;
}

}  // namespace

// The set comes from the offset in the tensor, since the host's addresses change from run to run.
std::span<DataCache::Line, DataCache::kWays> DataCache::set_of(const void* address, const Tensor& tensor) {
    const auto set = (line_number(address) - line_number(tensor.begin)) % kSets;
    return std::span<Line, kWays>(&lines_[set * kWays], kWays);
}

DataCache::Line& DataCache::use(Line& line) {
    line.last_use = ++uses_;
    recent_[line.number % recent_.size()] = static_cast<std::uint16_t>(&line - lines_.data());
    return line;
}

DataCache::Line* DataCache::find(const void* address, const Tensor& tensor) {
    const auto set = set_of(address, tensor);
    const auto line = std::ranges::find(set, line_number(address), &Line::number);
    return line == set.end() ? nullptr : &use(*line);
}

DataCache::Line& DataCache::fill(const void* address, Tensor& tensor, double time) {
    Line& line = *std::ranges::min_element(set_of(address, tensor), {}, &Line::last_use);
    evict(line, time);
    const auto* start =
        static_cast<const char*>(address) - reinterpret_cast<std::uintptr_t>(address) % kLineBytes;
    line = {.number = line_number(address),
            .since = time,
            .tensor = &tensor,
            .is_whole = tensor.holds(start, kLineBytes)};
    core().traffic.cached += kLineBytes;
    core().traffic.note_use(tensor, std::max<const char*>(start, tensor.begin), kLineBytes);
    return use(line);
}

void DataCache::evict(Line& line, double time) {
    if (line.written != 0) {
        core().traffic.cached += kLineBytes;
        if (global_memory.is_contended) global_memory.cache_lines.write_back(line, time);
    }
    line = {};
}

void DataCache::flush(const void* address, double time) {
    if (uses_ == 0) return;
    for (auto& line : lines_) {
        if (address == nullptr || line.number == line_number(address)) evict(line, time);
    }
    if (address == nullptr) uses_ = 0;
}

}  // namespace evokernel_emu
