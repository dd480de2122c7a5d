#pragma once

#include <omp.h>

// The workspace has room for only so many threads' slices.
static int threads_up_to(int most) { return least(omp_get_max_threads(), most); }
