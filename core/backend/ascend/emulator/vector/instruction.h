#pragma once

#include <bitset>
#include <functional>

#include "core/backend/ascend/emulator/chip.h"
#include "core/backend/ascend/emulator/operation.h"
#include "emu/vector_unit.h"

namespace evokernel_emu {

constexpr std::size_t kMostLanes = 128;
using Mask = std::bitset<kMostLanes>;

/// One repeat of one operand, with its blocks side by side.
struct alignas(kBlockBytes) Register : std::array<char, std::size_t{2} * kRepeatBytes> {};

/// A vector call as the hardware walks it: a number of repeats, each of 256 bytes of its widest operand.
class Instruction : public Operation {
public:
    explicit Instruction(const VectorCall& call);

    std::size_t lanes() const { return lanes_; }
    std::size_t repeats() const { return repeats_; }
    /// Which lanes of a repeat take part, and one more than the last of those.
    const Mask& mask(std::size_t repeat) const { return repeat + 1 == repeats_ ? last_.mask : usual_.mask; }
    std::size_t width(std::size_t repeat) const {
        return repeat + 1 == repeats_ ? last_.width : usual_.width;
    }

    void load(const char* name, const Operand& operand, std::size_t repeat, Register& into) const;
    void store(const Operand& operand, std::size_t repeat, const Register& from) const;

    /// Dense elements of each operand, from element `start` of the call on. Absent operands are null.
    struct Run {
        char* result;
        const char* first;
        const char* second;
        std::size_t start;
        std::size_t count;
    };
    /// Applies an element-wise function: to the whole call at once if it is dense, or else to each repeat.
    void for_each_run(const std::function<void(const Run&)>& work, bool reads_result = false) const;

    void charge_repeats(double cycles_each) const;

    /// What an average repeat takes to read and write the unified buffer's banks.
    double bank_cycles() const;

private:
    struct Lanes {
        Mask mask;
        std::size_t width = 0;
        bool has_gaps = false;
    };
    static Lanes first_lanes(std::size_t count);
    void resolve(const Extent& extent);
    void spread(std::int64_t count);
    std::uint64_t repeat_offset(const Operand& operand, std::size_t repeat) const;
    bool is_dense() const;
    bool overwrites_its_source(std::size_t count) const;

    const VectorCall& call_;
    std::size_t lanes_;
    std::size_t repeats_ = 0;
    Lanes usual_;
    Lanes last_;
};

}  // namespace evokernel_emu
