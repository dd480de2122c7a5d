#pragma once

#include "graph/tensor.h"

namespace ge {

/// Only ever named by an operator project: its checks take one by reference, and are not run.
class Operator;

}  // namespace ge
