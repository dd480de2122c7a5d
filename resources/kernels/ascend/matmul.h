#pragma once

#define ASCENDC_CUBE_ONLY
#include "kernel_operator.h"
#include <lib/matmul_intf.h>
