#pragma once

#include <cstdint>

using Index = int32_t;
