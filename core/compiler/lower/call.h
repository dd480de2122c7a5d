#pragma once

#include <functional>
#include <map>
#include <set>

#include "core/compiler/lower/lower.h"
#include "core/compiler/lower/rounding.h"
#include "core/compiler/lower/values.h"

namespace evokernel::compiler {

/// What is known while a graph is lowered.
struct Scope {
    const Traits& traits;
    Requests& requests;
    const std::set<std::string>& wanted;  ///< the values that the outputs depend on
    const Rounding& rounding;
    Values values;
    std::map<std::string, Symbol, std::less<>> symbols;  ///< by their names in formulas

    Extents shape_of(const TensorSpec& tensor) const;
};

/// A graph node as a lowering rule sees it. Operands go by their names in the ATen schema.
class Call : public Builder {
public:
    Call(Program& program, const Node& node, Scope& scope)
        : Builder(program, arithmetic_of(node.results.front().dtype)),
          node_(node),
          scope_(scope),
          shape_(shape_of(0)) {}

    const std::string& op() const { return node_.op; }
    const Traits& traits() const { return scope_.traits; }
    Requests& requests() const { return scope_.requests; }
    const Extents& shape() const { return shape_; }
    Extents shape_of(std::size_t result) const { return scope_.shape_of(node_.results.at(result)); }
    DType dtype() const { return node_.results.front().dtype; }
    bool wants(std::size_t result) const;
    bool is_read_as_float() const { return scope_.rounding.is_read_as_float(node_.results.front().name); }
    bool feeds_jump() const { return scope_.rounding.feeds_jump(node_.results.front().name); }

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

    /// A tensor or a number in the result's type, at each index of the result or of `over`.
    Expr element(const std::string& name) const { return element(name, shape_); }
    Expr element(const std::string& name, const Extents& over) const;

    /// A list of numbers, in the result's type.
    std::vector<Expr> constants(const std::string& name) const;

    /// An element in its own type, and `self` and `other` in the type in which PyTorch compares them.
    Expr own_element(const std::string& name) const;
    std::pair<Expr, Expr> compared() const;

    /// Memory that holds `self` and may be written: its own in a changed buffer, or else a copy. Operands
    /// that are fetched afterwards do not share it.
    View self_to_update();

    /// `self`, for one who will not read it, and `Values::as_updated` for it.
    const View& place_of_self() const { return scope_.values.place_of(name_of("self")); }
    std::optional<View> self_as_updated(const View& part, const View& source) const {
        return scope_.values.as_updated(name_of("self"), part, source);
    }

    /// The axes that `name` lists, counted from the front of `rank`; every axis if it lists none.
    Axes axes(const std::string& name, std::size_t rank) const;
    std::size_t axis(const std::string& name, std::size_t rank) const {
        return rank == 0 ? 0 : axes(name, rank).front();
    }

private:
    const std::string& name_of(const std::string& operand) const {
        return node_.operands.at(operand).tensors.at(0);
    }
    Expr element_in(DType type, const std::string& name, const Extents& over) const;

    const Node& node_;
    Scope& scope_;
    Extents shape_;
};

using Views = std::vector<View>;

/// Gives the first results of an operator. Those that it leaves out cannot be used.
using Rule = std::function<Views(Call&)>;
using Rules = std::map<std::string, Rule, std::less<>>;

Rules arithmetic_rules();
Rules convolution_rules();
Rules function_rules();
Rules indexing_rules();
Rules logic_rules();
Rules making_rules();
Rules norm_rules();
Rules ordering_rules();
Rules pooling_rules();
Rules product_rules();
Rules reduction_rules();
Rules resampling_rules();
Rules view_rules();

}  // namespace evokernel::compiler
