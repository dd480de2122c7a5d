#pragma once

#include "core/compiler/ir/axes.h"
#include "core/compiler/lower/view.h"

namespace evokernel::compiler {

/// Appends stages to a program. Each new tensor is a dense temporary named after its purpose. Unless an
/// `order` of axes is given, it has the layout of the tensor that it is computed from, and it has
/// the type of its value.
class Builder {
public:
    /// `type` is that of a tensor whose value has none.
    Builder(Program& program, DType type) : program_(program), type_(type) {}

    DType type() const { return type_; }

    /// Of the operator in hand, as a schedule has it.
    const std::string& name() const { return program_.operators[program_.current_operator].name; }

    DType dtype_of(const View& view) const { return program_.buffers[view.buffer].dtype; }

    /// Row-major, unless an order is given.
    View allocate(std::string_view purpose, const Extents& shape, const Axes& order = {}) {
        return allocate(purpose, type_, shape, order);
    }
    View allocate(std::string_view purpose, DType type, const Extents& shape, const Axes& order = {});

    void store(const View& destination, const Expr& value);
    View map(std::string_view purpose, const Extents& shape, const Expr& value, const Axes& order = {});

    /// The result keeps the reduced axes, with length one.
    View reduce(std::string_view purpose, const Extents& shape, const Axes& axes, Reduction reduction,
                const Expr& value);
    void reduce_into(const View& destination, const Extents& shape, const Axes& axes, Reduction reduction,
                     const Expr& value);

    View scan(std::string_view purpose, const Extents& shape, std::size_t axis, Reduction reduction,
              const Expr& value);

    /// Stores through `destination`'s lookups. Along the axes on which it has no stride, this goes in order.
    void scatter(const Access& destination, const Extents& shape, const Expr& value);

    /// Copies only if strides cannot express the new shape.
    View reshape(const View& view, const Extents& shape);

    /// `view` placed at `before` within a tensor of `shape`, which is `fill` elsewhere and crops what
    /// overhangs. Copies only if there is something to fill, or an order is given.
    View padded(const View& view, const Extents& before, const Extents& shape, const Expr& fill,
                const Axes& order = {});

private:
    DType type_of(const Expr& value) const { return value.has_type() ? value.type() : type_; }

    /// Adds `stage`, with the `own` axes last.
    void append(Stage stage, const Axes& own);

    Program& program_;
    DType type_;
};

}  // namespace evokernel::compiler
