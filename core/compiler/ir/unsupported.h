#pragma once

#include "core/base/error.h"

namespace evokernel::compiler {

/// What the compiler cannot do for a task, in words for its user.
class Unsupported : public Error {
public:
    using Error::Error;
};

}  // namespace evokernel::compiler
