#pragma once

#include "core/backend/language/project_format.h"
#include "core/backend/target.h"
#include "core/compiler/compiler.h"

namespace evokernel {

/// How a backend's kernels are written, by the compiler, a model or a person.
struct Language {
    std::string extension;  ///< as its targets have it
    std::string name;
    std::string contract;  ///< the prompt that states its terms
    compiler::Dialect dialect;
    std::string telltale;  ///< words that only its kernels have, if a file's name may not say
    const ProjectFormat* projects = nullptr;
};

const Language& language_of(const Target& target);

/// Adds one that is not in backends.h, before any other thread runs.
void add_language(Language language);

/// That of the one language that has operator projects.
const ProjectFormat& project_format();

/// Throws compiler::Unsupported.
compiler::Compiler compiler_for(const Problem& problem);
compiler::Compiler compiler_for(const Problem& problem, const Hardware& hardware);

/// A candidate for the same task at other sizes. The compiler writes sizes into a kernel, and its schedule
/// names none. Throws compiler::Unsupported.
Source source_at(const Problem& problem, const Candidate& candidate);

/// The candidate in a native file, or in an operator project's folder or script. Throws InputError.
Source read_candidate(const fs::path& path);

/// The same, but refused if it is plainly for another target.
Source read_candidate_for(const std::string& target, const fs::path& path);

/// Whether a candidate from `path` looks as if it were written for `target`, rather than for another.
bool is_written_for(const Target& target, const fs::path& path, const Source& source);

}  // namespace evokernel
