#pragma once

#include "acl/acl.h"

// What a build would generate for the operator of operator_project.py.
extern "C" int aclnnScaleShiftGetWorkspaceSize(const aclTensor* x, const aclTensor* offset, double scale,
                                               const aclTensor* y, uint64_t* bytes, aclOpExecutor** executor);
extern "C" int aclnnScaleShift(void* workspace, uint64_t bytes, aclOpExecutor* executor, void* stream);
