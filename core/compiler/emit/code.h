#pragma once

#include <fmt/format.h>

#include <functional>
#include <set>
#include <string>

#include "core/compiler/ir/nest.h"

// What every dialect's emitter shares.
namespace evokernel::compiler {

/// Source text, indented as its blocks open and close.
class Code {
public:
    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        append_line(fmt::format(format, std::forward<Arguments>(arguments)...));
    }
    template <class... Arguments>
    void open(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        append_line(fmt::format(format, std::forward<Arguments>(arguments)...) + " {");
        ++depth_;
    }
    void close(std::string_view after = "");
    void close_blocks(std::size_t count);
    void open_loop(std::string_view index, const Size& extent, std::int64_t step = 1);
    void append(const Code& block);

    /// Writes `before(parts...)after`, on several lines if one would be long.
    void call(std::string_view before, const std::vector<std::string>& parts, std::string_view after);
    void open_function(std::string_view before, const std::vector<std::string>& parameters);

    const std::string& text() const { return text_; }

private:
    void append_line(std::string_view line);

    std::string text_;
    std::size_t depth_ = 0;
};

/// The loop index of a step's axis: i0, i1... for rows, then j0, j1... for its own.
std::string index_name(const Nest& nest, std::size_t axis);

/// The element that `access` reaches, in terms of the loop indices, before any lookups.
std::string address(const Nest& nest, const Access& access);

/// How a dialect spells one element of a buffer, given its address.
using Subscript = std::function<std::string(BufferId, const std::string& address)>;

/// The same, with the lookups.
std::string address(const Nest& nest, const Access& access, const Subscript& subscript);

/// The one number that `access` loads, which may be a position.
std::string element(const Nest& nest, const Access& access, const Subscript& subscript);

std::string float_literal(Number value);

/// Whether `step` is a sum that would drift if one running value took so many `additions`.
bool drifts(const Step& step, const Size& additions);

/// The variable that holds a buffer's value for the current row.
std::string row_variable(const Buffer& buffer);

/// The name of the helper type that combines values: Summing, Maximising and so on.
std::string_view reduction_name(Reduction reduction);

/// The C++ type of an element, given the dialect's own names for the 16-bit types.
std::string_view element_type(DType type, std::string_view float16, std::string_view bfloat16);

/// Writes arithmetic in terms of the helpers under resources/kernels, and notes which of them it needs.
class Arithmetic {
public:
    using Loader = std::function<std::string(const Access&)>;

    /// With `splat`, constants are widened to vectors where no operator would do it.
    explicit Arithmetic(bool splat) : splat_(splat) {}

    /// Declares what is used twice or would make a long line, and returns an expression for `value`.
    std::string write(Code& code, const Expr& value, const Loader& load);

    /// One operation on operands that are already written.
    std::string spell(Op op, const std::vector<std::string>& operands);

    /// Starts the numbering of variables again, in a new function.
    void restart() { variables_ = 0; }

    void need(std::string_view helper);

    /// Needs what the addresses of `plan` are written with.
    void need_for_addresses(const Plan& plan);

    /// The text of every needed helper file and those that it includes, each once.
    std::string helpers() const;

private:
    bool splat_;
    int variables_ = 0;
    std::vector<std::string> helpers_;
};

}  // namespace evokernel::compiler
