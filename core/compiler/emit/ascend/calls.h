#pragma once

#include "core/compiler/emit/code.h"

namespace evokernel::compiler {

/// A value inside a vector kernel: a LocalTensor holding `count` elements, or one float.
struct TileValue {
    std::string text;
    bool is_tensor = false;
};

/// Turns an expression into vector calls over `count` elements, reusing scratch tensors as values die.
class VectorCalls {
public:
    using Loader = std::function<TileValue(const Access&)>;

    explicit VectorCalls(Arithmetic& arithmetic) : arithmetic_(arithmetic) {}

    /// Returns the tensor that holds `value`: `destination` if one is named, else a loaded or scratch tensor.
    std::string write(Code& code, const Expr& value, const Loader& load, const std::string& destination = "");

    std::size_t scratch_tensors() const { return busy_.size(); }
    bool uses_mask() const { return uses_mask_; }

private:
    std::string take_scratch();
    void release(const TileValue& value);
    TileValue as_tensor(Code& code, const TileValue& value, std::vector<TileValue>& made);
    void write_operation(Code& code, Op op, const std::string& result, std::vector<TileValue> operands);

    Arithmetic& arithmetic_;
    std::vector<bool> busy_;
    int scalars_ = 0;
    bool uses_mask_ = false;
};

/// The vector call that combines two tensors as `reduction` does.
std::string_view combining_call(Reduction reduction);

}  // namespace evokernel::compiler
