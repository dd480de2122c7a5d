#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/domain/candidate.h"

// Any kernel may offer a constant for tuning, by listing values after it:
//
//     constexpr int kTile = 512;  // tune: 256, 512, 1024
namespace evokernel {

/// The kernels that differ from `source` in one such constant, smallest change first. Among equal changes,
/// `seed` says which constant goes first.
std::vector<Candidate> tunings_of(const Source& source, std::uint64_t seed);

}  // namespace evokernel
