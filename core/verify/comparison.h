#pragma once

#include <optional>
#include <string>

#include "core/domain/verdict.h"
#include "core/task/trials.h"

namespace evokernel {

struct WrongOutput {
    std::string text;
    Shape first;  ///< the index of its first wrong element
};

/// Nothing if every element of `actual` is acceptable. Otherwise a report: how many are wrong, by how much
/// and where. Elements whose bytes are all `poison` are reported as never written. `details`, if given, gets
/// the values and a map.
std::optional<WrongOutput> find_mismatch(const TensorSpec& tensor, Bytes actual, const Expectation& expected,
                                         std::byte poison, Mismatch* details = nullptr);

}  // namespace evokernel
