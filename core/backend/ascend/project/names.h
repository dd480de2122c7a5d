#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/domain/source.h"

// How an operator's name and types are spelled in its files and functions.
namespace evokernel {

/// "AddCustom" as "add_custom".
std::string snake_case(std::string_view type);

/// One type of element, as each part of a project spells it.
struct TypeNames {
    std::string_view torch;        ///< in Python
    std::string_view device;       ///< in a kernel
    std::string_view graph;        ///< in `ge`
    std::string_view description;  ///< for msopgen
    std::string_view binding;      ///< in `at`
};
const TypeNames& type_names(std::string_view torch);

/// The names of the `__global__` functions in `source`.
std::vector<std::string> kernel_entries(std::string_view source);

/// The headers that `source` includes by name.
std::vector<std::string> included_names(std::string_view source);

/// The text inside the brackets of each use of `macro` in `source`, without spaces.
std::vector<std::string> macro_arguments(std::string_view source, std::string_view macro);

/// The operator's type, from its description or else from its host part.
std::string operator_type(const std::string& description, const std::string& host);

/// The kernel's own spelling of `name`, where it has other underscores, as `pool_1d` has for `pool1d`.
std::string as_kernel_spells(const std::string& name, std::string_view kernel);

/// The name of the files that msopgen makes for the operator, if the project's own are spelled otherwise, and
/// so would lie beside them instead of replacing them.
std::optional<std::string> unreplaced_skeleton(const ProjectFiles& files);

}  // namespace evokernel
