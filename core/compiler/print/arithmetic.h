#pragma once

#include "core/compiler/print/words.h"

namespace evokernel::compiler {

struct Spelling {
    std::string_view pattern;
    std::string_view helper;  ///< that defines it, if one must be asked for
};

/// In terms of the helpers under resources/kernels/math.
Spelling usual_spelling(Op op);

/// Writes float32 arithmetic, and needs the helpers for it.
class Arithmetic {
public:
    using Loader = std::function<std::string(const Access&)>;

    /// With `splat`, constants are widened to vectors where no operator would do it.
    Arithmetic(Helpers& helpers, bool splat, Spelling (*spelling)(Op) = usual_spelling)
        : helpers_(helpers), splat_(splat), spelling_(spelling) {}

    /// Declares what is used twice or would make a long line, and returns an expression for `value`.
    std::string write(Code& code, const Expr& value, const Loader& load);

    /// One operation on operands that are already written.
    std::string spell(Op op, const std::vector<std::string>& operands);

    void need(std::string_view helper) { helpers_.need(helper); }
    std::string fresh_variable() { return fmt::format("v{}", variables_++); }

private:
    Helpers& helpers_;
    bool splat_;
    Spelling (*spelling_)(Op);
    int variables_ = 0;
};

}  // namespace evokernel::compiler
