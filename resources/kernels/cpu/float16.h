#pragma once

#if defined(__aarch64__)
using Float16 = __fp16;
#else
using Float16 = _Float16;
#endif
