#pragma once

#include <functional>

#include "core/compiler/ir/text.h"
#include "core/compiler/loops/loops.h"
#include "core/compiler/print/code.h"
#include "core/compiler/print/helpers.h"

// How every dialect spells addresses, numbers and names.
namespace evokernel::compiler {

/// The element that `access` reaches, in terms of the loop indices, before any lookups.
std::string address(const Nest& nest, const Access& access);

/// How a dialect spells one element of a buffer, given its address.
using Subscript = std::function<std::string(BufferId, const std::string& address)>;

/// The same, with the lookups.
std::string address(const Nest& nest, const Access& access, const Subscript& subscript);

/// The one number that `access` reaches, which may be a position, whatever its bounds.
std::string element(const Nest& nest, const Access& access, const Subscript& subscript);

/// Whether all of a load's bounds hold; empty if it has none.
std::string within_bounds(const Nest& nest, const Access& load);

/// `loaded` where they do, and the fill elsewhere.
std::string guarded(const Nest& nest, const Access& load, const std::string& loaded);

/// Needs what a nest's addresses and loops are written with.
void need_for_addresses(const Nest& nest, Helpers& helpers);

/// `access`, some `distance` further along an axis.
Access moved_along(Access access, std::optional<std::size_t> axis, const Size& distance);

/// One of the kernel's variables.
inline Size variable(std::string_view name) { return Size(Symbol{std::string(name)}); }

std::string float_literal(Number value);
std::string literal(Number value, DType type);

/// The variable that holds a buffer's value for the current row.
std::string row_variable(const Buffer& buffer);

/// The name of the helper type that combines values: Summing, Maximising and so on.
std::string_view reduction_name(Reduction reduction);

/// The C++ type of an element, given the dialect's own names for the 16-bit types.
std::string_view element_type(DType type, std::string_view float16, std::string_view bfloat16);

/// The numbers that a nest's function must be given: the sizes that vary, and the indices of the loops round
/// it.
std::vector<std::string> symbols_of(const Plan& plan, const Nest& nest);

/// How many turns a loop takes. `scope` comes before the name of its step.
std::string turns_of(const Loop& loop, std::string_view scope = "");

/// Writes the namespace `name_sizes`, which holds the steps of `loops` and then `more`, and returns
/// `name_sizes`. Writes and returns nothing if it would be empty.
std::string write_sizes(Code& code, const std::string& name, std::string_view type, const Loops& loops,
                        const Code& more);

}  // namespace evokernel::compiler
