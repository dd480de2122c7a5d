#pragma once

#include "lib/tiling_structs.h"

// Device code names the tiling structs without a namespace.
#define EMU_GLOBAL(NAME) using AscendC::tiling::NAME;
EMU_EACH_TILING(EMU_GLOBAL)
#undef EMU_GLOBAL
