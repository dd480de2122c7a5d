#pragma once

namespace evokernel {

/// What evokernel-confine exits with if it cannot become the program, as a shell does.
constexpr int kCannotStart = 126;

}  // namespace evokernel
