#pragma once

// Ascend C for Atlas A2, written from the public API reference of CANN 8.5. The signatures are the real ones;
// the work is done by the emulator's library, which checks each call and models its time.

#include "emu/arithmetic.h"
#include "emu/buffers.h"
#include "emu/casts.h"
#include "emu/comparisons.h"
#include "emu/copies.h"
#include "emu/cube.h"
#include "emu/events.h"
#include "emu/intrinsics.h"
#include "emu/rearrangements.h"
#include "emu/reductions.h"
#include "emu/scalars.h"
#include "emu/sorting.h"
#include "emu/system.h"
#include "emu/tensor_lists.h"

// The high-level calls. Matmul has a header of its own, lib/matmul_intf.h, as it has in CANN.
#include "lib/activations.h"
#include "lib/maths.h"
#include "lib/norms.h"
#include "lib/quantisation.h"
#include "lib/rows.h"
#include "lib/selection.h"
#include "lib/softmax.h"
