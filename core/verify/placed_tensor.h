#pragma once

#include "core/domain/parted_source.h"
#include "core/task/trials.h"

namespace evokernel {

/// A given tensor in the workspace, at one call's sizes.
struct PlacedTensor {
    TensorSpec spec;
    Shape strides;
    std::int64_t offset = 0;

    /// Nothing unless it lies inside the workspace: anyone may have edited the line that tells of it.
    static std::optional<PlacedTensor> of(const GivenTensor& given, const Sizes& sizes, Bytes workspace);

    std::vector<std::byte> dense_copy(Bytes workspace) const;
};

}  // namespace evokernel
