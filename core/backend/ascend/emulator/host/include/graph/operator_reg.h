#pragma once

#include "graph/operator.h"

// An operator's prototype is for the graph engine. A single call goes by its OpDef, so this keeps nothing.
namespace evokernel_host {

struct Prototype {
    constexpr Prototype part() const { return *this; }
};

}  // namespace evokernel_host

#define REG_OP(type) [[maybe_unused]] constexpr auto type##_prototype = ::evokernel_host::Prototype()
#define INPUT(...) part()
#define OPTIONAL_INPUT(...) part()
#define DYNAMIC_INPUT(...) part()
#define OUTPUT(...) part()
#define DYNAMIC_OUTPUT(...) part()
#define ATTR(...) part()
#define REQUIRED_ATTR(...) part()
#define OP_END_FACTORY_REG(type) part();
