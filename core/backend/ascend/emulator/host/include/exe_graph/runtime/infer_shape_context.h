#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"

namespace gert {

class InferShapeContext : public InputContext<Shape> {
public:
    using InputContext::InputContext;

    Shape* GetOutputShape(size_t index) {
        auto* tensor = evokernel_call.outputs.find(index);
        return tensor == nullptr ? nullptr : &tensor->MutableOriginShape();
    }
};

}  // namespace gert
