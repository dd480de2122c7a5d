#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/backend/target.h"
#include "core/domain/source.h"

namespace evokernel {

/// The dynamic symbols of a shared library.
struct Symbols {
    std::vector<std::string> imported;
    std::vector<std::string> exported;

    static Symbols of(const fs::path& library);

    /// Forgets what a compiler has imported by itself, for one whose habits we cannot list.
    void keep_imports_named_in(const std::string& source);
};

/// The first import that the target does not allow, with the line of `sources` that names it and the remedy.
std::optional<std::string> forbidden_import(const Target& target, const Symbols& symbols,
                                            const ProjectFiles& sources);

}  // namespace evokernel
