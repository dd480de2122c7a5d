#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/compiler/lower/builder.h"
#include "core/compiler/lower/lower.h"

namespace evokernel::compiler {

/// What is known while a graph is lowered.
struct Scope {
    Style style;
    std::map<std::string, Symbol, std::less<>> symbols;  ///< by their names in formulas
    std::map<std::string, View> values;
    std::set<std::string> wanted;  ///< the values that the outputs depend on

    Extents shape_of(const TensorSpec& tensor) const;
};

/// A graph node as a lowering rule sees it. Operands go by their names in the ATen schema.
class Call : public Builder {
public:
    Call(Program& program, const Node& node, const Scope& scope)
        : Builder(program), node_(node), scope_(scope), shape_(shape_of(0)) {}

    const std::string& op() const { return node_.op; }
    const Style& style() const { return scope_.style; }
    const Extents& shape() const { return shape_; }
    Extents shape_of(std::size_t result) const { return scope_.shape_of(node_.results.at(result)); }
    DType dtype() const { return node_.results.front().dtype; }
    bool wants(std::size_t result) const;

    bool has(const std::string& name) const;
    View tensor(const std::string& name) const { return tensors(name).at(0); }
    std::vector<View> tensors(const std::string& name) const;
    std::vector<std::optional<View>> optional_tensors(const std::string& name) const;
    const std::string& word(const std::string& name) const { return node_.operands.at(name).word; }
    bool flag(const std::string& name) const { return has(name) && number(name) != 0; }

    /// These throw Unsupported for a number that varies.
    const std::vector<double>& numbers(const std::string& name) const;
    double number(const std::string& name) const { return numbers(name).at(0); }
    Shape integers(const std::string& name) const;

    /// One whole number for each of `count` axes, where one may stand for all; `otherwise` if there is none.
    Shape for_each_axis(const std::string& name, std::size_t count, const Shape& otherwise = {}) const;

    /// Whole numbers that may vary.
    Extents sizes(const std::string& name) const;

    /// A tensor or a number, at each index of the result or of `over`.
    Expr element(const std::string& name) const { return element(name, shape_); }
    Expr element(const std::string& name, const Extents& over) const;

    /// The axes that `name` lists, counted from the front of `rank`; every axis if it lists none.
    Axes axes(const std::string& name, std::size_t rank) const;
    std::size_t axis(const std::string& name, std::size_t rank) const {
        return rank == 0 ? 0 : axes(name, rank).front();
    }

private:
    const Node& node_;
    const Scope& scope_;
    Extents shape_;
};

using Views = std::vector<View>;

/// Gives the first results of an operator. Those that it leaves out cannot be used.
using Rule = std::function<Views(Call&)>;
using Rules = std::map<std::string, Rule, std::less<>>;

Rules convolution_rules();
Rules indexing_rules();
Rules norm_rules();
Rules pointwise_rules();
Rules pooling_rules();
Rules product_rules();
Rules reduction_rules();
Rules resampling_rules();
Rules view_rules();

}  // namespace evokernel::compiler
