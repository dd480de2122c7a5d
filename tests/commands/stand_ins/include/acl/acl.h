#pragma once

#include <cstdint>

// As much of ACL as a project's launcher uses for float tensors.
struct aclTensor;
struct aclOpExecutor;
enum aclDataType { ACL_FLOAT };
enum aclFormat { ACL_FORMAT_ND };

extern "C" const char* aclGetRecentErrMsg();
extern "C" aclTensor* aclCreateTensor(const int64_t* shape, uint64_t rank, aclDataType type,
                                      const int64_t* strides, int64_t offset, aclFormat format,
                                      const int64_t* storage, uint64_t storage_rank, void* data);
