#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace evokernel {

/// The context of a value: what a region of a kernel is like, whatever its schedule, and where it runs.
struct Situation {
    std::string kind;  ///< of its heaviest work: "convolution", "reduction" and so on
    std::string size;
    std::vector<std::string> traits;
    std::string bottleneck;  ///< empty until a kernel has been timed
    std::string hardware;
    std::string work;  ///< the key of its heaviest operator, which is the same in another layer or task

    /// "a small convolution".
    std::string in_words() const {
        return "a " + (size.empty() ? "" : size + " ") + (kind.empty() ? "kernel" : kind);
    }

    bool operator==(const Situation&) const = default;
};

/// What a change does that the compiler can tell beforehand: for a step that comes, the share of the time
/// that it bears on, negated for one that goes; for an amount, such as the launches, the log of its ratio.
using Effects = std::map<std::string, double>;

/// How two kernels differ in one region, which has the same operators in both.
struct Change {
    std::vector<std::size_t> operators;  ///< positions among the compiler's, in order
    std::vector<std::string> old_parts;
    std::vector<std::string> new_parts;
    Situation situation;
    Effects effects;

    bool overlaps(const std::vector<std::size_t>& others) const {
        return std::ranges::find_first_of(operators, others) != operators.end();
    }
};

/// What an item did to earn a reward.
struct Evidence {
    Situation situation;
    Effects effects;
    bool is_win = false;  ///< it made a part faster than any before
    double noise = 0;     ///< of the timing, as a log speed-up

    bool operator==(const Evidence&) const = default;
};

}  // namespace evokernel
