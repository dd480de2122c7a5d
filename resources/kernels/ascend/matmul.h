#pragma once

#define ASCENDC_CUBE_ONLY
#include "kernel_operator.h"
// It must come second.
#include <lib/matmul_intf.h>
