#pragma once

INLINE float exponential(float x) { return expf(x); }
INLINE float logarithm(float x) { return logf(x); }
