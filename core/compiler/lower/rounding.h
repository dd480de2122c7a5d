#pragma once

#include <map>
#include <set>

#include "core/domain/problem.h"

namespace evokernel::compiler {

inline bool is_reshape(const Node& node) { return node.op == "view" || node.op == "_unsafe_view"; }

/// Where a graph's values must be rounded just as PyTorch rounds them. Elsewhere a kernel may be more exact
/// than PyTorch, by keeping a 16-bit value in float32, or a last bit less so.
class Rounding {
public:
    /// `nodes` are in order of execution.
    Rounding(const Problem& problem, const std::vector<const Node*>& nodes);

    DType dtype_of(const std::string& value) const { return dtypes_.at(value); }

    /// Whether plain arithmetic takes the value to an operator, such as `floor`, at which its last bit may
    /// show.
    bool feeds_jump(const std::string& value) const { return before_jumps_.contains(value); }

    /// For a 16-bit value: whether it must be rounded to its type, and whether it is finer than that type.
    bool must_round(const std::string& value) const { return rounded_.contains(value); }
    bool is_finer(const std::string& value) const { return finer_.contains(value); }

    /// For a whole number: whether all that read it first make a float32 of it.
    bool is_read_as_float(const std::string& value) const { return !read_whole_.contains(value); }

private:
    bool is_written_cast(const Node& node) const;
    bool jumps(const Node& node) const;

    std::map<std::string, DType> dtypes_;
    std::set<std::string> before_jumps_;
    std::set<std::string> rounded_;
    std::set<std::string> finer_;
    std::set<std::string> read_whole_;
};

}  // namespace evokernel::compiler
