#pragma once

#include "core/compiler/dialect.h"
#include "core/compiler/schedule/requests.h"

// A part's own steps, to a nest's tiling and back.
namespace evokernel::compiler {

/// What the steps for a nest's stages ask of it.
Tiling tiling_asked(Requests& requests, const Nest& nest, std::string_view part);

struct ChosenTiling {
    Tiling tiling;
    std::vector<Step> steps;  ///< that give just this one
};

/// Has the backend complete what is asked, and grants or declines each step by what comes of it.
ChosenTiling choose_tiling(Requests& requests, const Site& site, std::string_view part,
                           const Dialect& dialect, bool with_proposals);

}  // namespace evokernel::compiler
