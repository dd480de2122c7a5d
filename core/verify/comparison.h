#pragma once

#include <optional>
#include <string>

#include "core/domain/inspection.h"
#include "core/task/trials.h"

namespace evokernel {

struct WrongOutput {
    std::string text;
    Shape first;  ///< the index of its first wrong element
};

/// Nothing if every element of `actual` is acceptable. Otherwise a report: how many are wrong, by how much
/// and where. Elements whose bytes are all `poison` are reported as never written. `details`, if given, gets
/// the values and a map, and the wrong ones are marked in `states`.
std::optional<WrongOutput> find_mismatch(const TensorSpec& tensor, Bytes actual, const Expectation& expected,
                                         std::byte poison, Mismatch* details = nullptr,
                                         std::vector<ElementState>* states = nullptr);

}  // namespace evokernel
