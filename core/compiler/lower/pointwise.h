#pragma once

#include "core/compiler/lower/call.h"

// What the rules that compute each element by itself share.
namespace evokernel::compiler {

inline Rule element_rule(std::function<Expr(const Call&)> element) {
    return [element = std::move(element)](Call& call) {
        return Views{call.map(call.op(), call.shape(), element(call).as(call.type()))};
    };
}

inline Rule unary(Expr (*function)(const Expr&)) {
    return element_rule([function](const Call& call) { return function(call.element("self")); });
}

inline Rule binary(Expr (*function)(const Expr&, const Expr&)) {
    return element_rule(
        [function](const Call& call) { return function(call.element("self"), call.element("other")); });
}

/// The call's `self` to the power of its `exponent`.
Expr power(const Call& call);

}  // namespace evokernel::compiler
