#pragma once

#include <cstdint>

using Index = int64_t;
