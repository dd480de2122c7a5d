#pragma once

#include <string>
#include <vector>

#include "exe_graph/runtime/tiling_context.h"

namespace evokernel_host {

/// One call of an operator: what its contexts show, and what its host functions set.
struct Call {
    std::string type;
    std::vector<gert::Tensor> inputs;
    std::vector<gert::AnchorInstanceInfo> input_places;  ///< one for each input of the definition
    std::vector<gert::Tensor> outputs;
    gert::RuntimeAttrs attributes;
    void* compile_info = nullptr;

    gert::TilingData tiling;
    uint64_t tiling_key = 0;
    uint32_t blocks = 0;
    bool needs_atomic = false;
    size_t workspace_count = 0;
    size_t workspace_bytes[16] = {};
};

}  // namespace evokernel_host
