#pragma once

#include "tiling/library_structs.h"

namespace evokernel_host {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define COPY_FIELD(TYPE, NAME) to.set_##NAME(from.NAME);
#define DEFINE_ASSIGN(NAME)                                                     \
    inline void assign(optiling::NAME& to, const AscendC::tiling::NAME& from) { \
        EMU_FIELDS_##NAME(COPY_FIELD)                                           \
    }
/// Copies a plain tiling struct into its form for the tiling macros.
EMU_EACH_TILING(DEFINE_ASSIGN)
#undef DEFINE_ASSIGN
#undef COPY_FIELD
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace evokernel_host
