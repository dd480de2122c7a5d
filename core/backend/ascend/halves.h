#pragma once

#include <functional>

#include "core/backend/tools.h"

// A kernel that drives the cube core is compiled once for each kind of core, as it is for a device.
namespace evokernel {

/// Whether the source names anything that only the cube's half would need.
bool may_have_cube_half(std::string_view source);

/// What a file's vector half is built with, so that it runs beside its cube half.
struct CubeHalf {
    Words definitions;
    Words objects;
};

/// `compile` is given further options, and builds in `folder`. The answer is empty if the cube has nothing to
/// do.
tl::expected<CubeHalf, std::string> build_cube_half(
    const Tools& tools, const fs::path& folder, std::string_view source,
    const std::function<tl::expected<void, std::string>(const Words& definitions, const Words& output)>&
        compile);

/// Builds the vector half of a project's kernel, and joins the two as kernel.o. A kernel that leaves some of
/// its own functions undefined for the vector cores runs on the cube alone.
tl::expected<void, std::string> link_halves(
    const Tools& tools, const fs::path& folder, const CubeHalf& cube,
    const std::function<tl::expected<void, std::string>(const Words&, const Words&)>& compile);

}  // namespace evokernel
