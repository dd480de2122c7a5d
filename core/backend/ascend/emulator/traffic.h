#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace evokernel_emu {

struct Tensor;

/// How far apart a core's uses of one place in global memory are, in the distinct bytes that it used between
/// them. It follows a sample of the places.
class ReuseHistory {
public:
    static constexpr std::size_t kClasses = 160;

    /// The distance that a class stands for. There are four to each doubling.
    static double distance_of(std::size_t distance_class);

    void touch(std::size_t tensor, std::uint64_t first, std::uint64_t bytes);

    /// Drops what only `touch` needs.
    void close();

    std::vector<double> distinct;          ///< bytes, by tensor
    std::array<double, kClasses> again{};  ///< bytes, by the class of their distance

private:
    void add_to_epoch(std::uint32_t epoch, std::int32_t places);
    std::int32_t places_up_to(std::uint32_t epoch) const;

    std::unordered_map<std::uint64_t, std::uint32_t> last_epochs_;
    std::vector<std::int32_t> by_epoch_;  ///< a Fenwick tree of the places that were last used in each
    std::uint64_t touches_ = 0;
};

/// What one core's run of a block moves to and from global memory.
struct Traffic {
    /// A copy in, which other cores may be making at the same point of their runs.
    struct Read {
        std::uint64_t key;
        double cycles;  ///< with those of the copies that it stands for
    };

    double cached = 0;  ///< bytes
    double bypassing = 0;
    double misaligned = 0;  ///< what rows that straddle the memory's lines fetch besides
    ReuseHistory reuse;
    std::vector<Read> reads;
    std::uint64_t copies_in = 0;

    /// Counts the whole lines that a row of a copy touches.
    void count_row(const Tensor& tensor, const char* row, std::uint64_t bytes, bool bypasses_l2);

    /// For bytes whose amount is counted apart.
    void note_use(const Tensor& tensor, const char* first, std::uint64_t bytes);

    void note_copy_in(const Tensor& tensor, const char* first, double cycles);
};

/// What a row costs beyond its own bytes, if it does not start on a line.
double straddling_bytes(std::uint64_t offset, std::uint64_t bytes);

}  // namespace evokernel_emu
