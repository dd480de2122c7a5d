#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/backend/ascend/emulator/operation.h"

namespace evokernel_emu {

struct Tensor;

/// Which lines of global memory a core's scalar unit holds. The data itself stays in global memory.
class DataCache {
public:
    static constexpr std::uint32_t kLineBytes = 64;

    struct Line {
        std::uintptr_t number = 0;  ///< the address over kLineBytes
        std::uint64_t last_use = 0;
        std::uint64_t written = 0;  ///< a bit for each byte
        Site writer = nullptr;
        double since = 0;
        Tensor* tensor = nullptr;
        bool is_whole = false;  ///< the tensor does not end within it
    };

    /// The line, if the cache holds it.
    Line* find(const void* address, const Tensor& tensor);
    /// A quicker `find`, which may miss what that would hit.
    Line* find_recent(const void* address) {
        const auto number = reinterpret_cast<std::uintptr_t>(address) / kLineBytes;
        Line& line = lines_[recent_[number % recent_.size()]];
        if (line.number != number || !line.is_whole) return nullptr;
        line.last_use = ++uses_;
        return &line;
    }
    /// Fetches a line, in place of the least recently used of its set.
    Line& fill(const void* address, Tensor& tensor, double time);

    /// Writes back and drops the line of `address`, or all lines if it is null.
    void flush(const void* address, double time);

private:
    static constexpr std::size_t kWays = 4;
    static constexpr std::size_t kSets = 16 * 1024 / kLineBytes / kWays;

    std::span<Line, kWays> set_of(const void* address, const Tensor& tensor);
    Line& use(Line& line);
    static void evict(Line& line, double time);

    std::array<Line, kSets * kWays> lines_{};
    std::array<std::uint16_t, 1024> recent_{};
    std::uint64_t uses_ = 0;
};

}  // namespace evokernel_emu
