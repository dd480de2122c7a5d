#pragma once

#include <cstdint>

#include "lib/tiling_fields.h"

/// The plain form of the library's tiling structs, which host and device share.
namespace AscendC::tiling {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EMU_FIELD(TYPE, NAME) TYPE NAME = 0;
#define EMU_STRUCT(NAME)             \
    struct NAME {                    \
        EMU_FIELDS_##NAME(EMU_FIELD) \
    };                               \
    static_assert(sizeof(NAME) % 8 == 0);
EMU_EACH_TILING(EMU_STRUCT)
#undef EMU_STRUCT
#undef EMU_FIELD
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC::tiling
