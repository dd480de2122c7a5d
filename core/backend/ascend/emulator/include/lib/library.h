#pragma once

// Ascend C's high-level calls. Matmul has a header of its own, lib/matmul_intf.h, as it has in CANN.

#include "lib/activations.h"
#include "lib/maths.h"
#include "lib/norms.h"
#include "lib/rows.h"
#include "lib/softmax.h"
