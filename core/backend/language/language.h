#pragma once

#include "core/backend/target.h"
#include "core/compiler/compiler.h"

namespace evokernel {

/// A vendor's layout for operator projects: reading one, holding a model to one, and making one for export.
struct ProjectFormat {
    std::string contract;  ///< the prompt that states its terms
    std::string host_folder;
    std::string device_folder;

    /// From a folder, or from a script that holds one; nothing for any other file. Throws InputError.
    std::optional<OperatorProject> (*read)(const fs::path& path);

    /// A project can also be one Python file of strings. That is parsed and never run, and prose or code
    /// fences round it do no harm.
    std::optional<OperatorProject> (*from_script)(std::string_view text);
    std::string (*to_script)(const OperatorProject& project);

    /// How `changed` breaks the layout of `original` or its operators' signatures, in words for a model;
    /// empty if it keeps them, or if `original` is no project. It may add files beside the others, and types.
    std::string (*departure_from)(const Source& original, const Source& changed);

    /// Throws InputError.
    ProjectFiles (*from_native)(const Tools& tools, const Problem& problem, const std::string& source);

    /// Its own files, its `script` unless that is empty, and a README that is filled from `facts` too.
    ProjectFiles (*export_files)(const OperatorProject& project, const std::string& script,
                                 std::map<std::string, std::string> facts);
};

/// How a backend's kernels are written, by the compiler, a model or a person.
struct Language {
    std::string extension;  ///< as its targets have it
    std::string name;
    std::string contract;  ///< the prompt that states its terms
    std::shared_ptr<const compiler::Dialect> dialect;
    std::string telltale;  ///< words that only its kernels have, if a file's name may not say
    std::optional<ProjectFormat> projects;
    std::vector<std::string> steps;  ///< the words that only some backends take, and that this one does
};

const Language& language_of(const Target& target);

/// Adds one that is not in backends.h, before any other thread runs.
void add_language(Language language);

/// Only one has them.
const Language& language_with_projects();
inline const ProjectFormat& project_format() { return *language_with_projects().projects; }

/// Throws compiler::Unsupported.
compiler::Compiler compiler_for(const Problem& problem);
compiler::Compiler compiler_for(const Problem& problem, const Hardware& hardware);

/// A candidate for the same task at other sizes. The compiler writes sizes into a kernel, so it writes the
/// kernel anew, from as much of its schedule as applies there. Throws compiler::Unsupported.
Candidate candidate_at(const Problem& problem, const Candidate& candidate);

/// The candidate in a native file, or in an operator project's folder or script. Throws InputError.
Source read_candidate(const fs::path& path);

/// The same, but refused if it is plainly for another target.
Source read_candidate_for(const std::string& target, const fs::path& path);

/// Whether a candidate from `path` looks as if it were written for `target`, rather than for another.
bool is_written_for(const Target& target, const fs::path& path, const Source& source);

}  // namespace evokernel
