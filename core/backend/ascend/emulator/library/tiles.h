#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "core/backend/ascend/emulator/chip.h"
#include "core/backend/ascend/emulator/operation.h"
#include "lib/entry_points.h"

/// What the high-level calls share: moving tiles to and from floats, and the rules for their work buffers.
namespace evokernel_emu::library {

inline Rows one_row(std::uint32_t width) { return {1, width, width}; }

/// From the first element to the last.
std::uint64_t bytes_of(const Rows& rows, Type type);

/// Faults unless there are rows, and each starts on a block.
void check_rows(const Operation& operation, const Rows& rows, Type type);

/// The rows without their padding. A scalar stands for every element.
std::vector<float> load(const Operation& operation, const char* name, const Operand& tensor,
                        const Rows& rows);
void store(const Operation& operation, const char* name, const Operand& tensor, const Rows& rows,
           std::span<const float> values);

/// A tensor as far as a call uses it.
struct Extent {
    const Operand& tensor;
    std::uint64_t bytes;
};
bool overlap(const Extent& a, const Extent& b);

/// The basic vector calls that a high-level call is taken to be made of.
struct Cost {
    double calls;
    double cycles_per_repeat;
    std::uint64_t least_work_bytes = 0;  ///< where the call divides its work space into whole repeats
};

/// Checks and spoils the work buffer, and charges for `tensors[0]`. Too little work space means more rounds.
/// Comes after the reads and before the writes.
void work_through(const Operation& operation, const Cost& cost, const Operand& work,
                  std::initializer_list<Extent> tensors);

}  // namespace evokernel_emu::library
