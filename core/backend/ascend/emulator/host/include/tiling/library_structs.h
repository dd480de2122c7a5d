#pragma once

#include "lib/tiling_structs.h"
#include "register/tilingdata_base.h"

/// The library's tiling structs in the form that TILING_DATA_FIELD_DEF_STRUCT takes.
namespace optiling {

#define EMU_STRUCT(NAME)        \
    BEGIN_TILING_DATA_DEF(NAME) \
    EMU_FIELDS_##NAME(TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF
EMU_EACH_TILING(EMU_STRUCT)
#undef EMU_STRUCT

}  // namespace optiling
