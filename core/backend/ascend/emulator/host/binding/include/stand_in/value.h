#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace evokernel_binding {

/// What passes between a binding and Python.
struct Value {
    enum Kind : char {
        None = 'n',
        Bool = 'b',
        Int = 'i',
        Float = 'f',
        Text = 's',
        Tensor = 't',
        Type = 'd',
        List = 'l',
        Boxed = 'a',  ///< one item, which aclnn is given by pointer
        Error = 'e'
    };

    Kind kind = None;
    int64_t whole = 0;  ///< also a tensor's handle
    double real = 0;
    std::string text;
    std::vector<Value> items;

    /// Throws, as pybind11 does, unless it is of kind `wanted` or widens to it.
    const Value& as(Kind wanted) const;
};

Value list_of(std::vector<Value> items);

/// Calls "torch.NAME", "Tensor.NAME", or one of the recorder's own functions. Throws what Python raises.
Value call_python(const char* name, std::vector<Value> arguments);

}  // namespace evokernel_binding

// So that each binding's build does not instantiate it again.
extern template class std::vector<evokernel_binding::Value>;
