#pragma once

#include "core/backend/target.h"

namespace evokernel {

/// A vendor's layout for operator projects: reading one, holding a model to one, and making one for export.
class ProjectFormat {
public:
    enum class Side { Host, Device, Neither };

    virtual ~ProjectFormat() = default;

    /// The prompt that states its terms.
    virtual std::string contract() const = 0;

    virtual Side side_of(std::string_view path) const = 0;

    /// From a folder, or from a script that holds one; nothing for any other file. Throws InputError.
    virtual std::optional<OperatorProject> read(const fs::path& path) const = 0;

    /// A project can also be one Python file of strings. That is parsed and never run, and prose or code
    /// fences round it do no harm.
    virtual std::optional<OperatorProject> from_script(std::string_view text) const = 0;
    virtual std::string to_script(const OperatorProject& project) const = 0;

    /// How `changed` breaks the layout of `original` or its operators' signatures, in words for a model;
    /// empty if it keeps them, or if `original` is no project. It may add files beside the others, and types.
    virtual std::string departure_from(const Source& original, const Source& changed) const = 0;

    /// Throws InputError.
    virtual OperatorProject from_native(const Tools& tools, const Problem& problem,
                                        const std::string& source) const = 0;

    /// Its own files, its `script` unless that is empty, and a README that is filled from `facts` too.
    virtual ProjectFiles export_files(const OperatorProject& project, const std::string& script,
                                      std::map<std::string, std::string> facts) const = 0;
};

}  // namespace evokernel
