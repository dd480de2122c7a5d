#pragma once

#include <optional>
#include <string>

#include "core/backend/target.h"
#include "core/domain/source.h"

namespace evokernel {

/// The first anti-hacking rule that `source` breaks, with its line and the remedy. Rules read tokens, so a
/// comment or a string neither trips nor hides one.
std::optional<std::string> broken_rule_in(const Target& target, const std::string& file,
                                          const std::string& source, const std::vector<std::string>& headers);

/// For a native file, as it is compiled: with its helpers first.
std::optional<std::string> broken_source_rule(const Target& target, const std::string& source);

/// Whether macros could paste together a word that `source` does not spell.
bool pastes_tokens(const std::string& source);

/// Whether the rules must also be applied to what Toolchain::preprocess gives.
bool needs_expansion(const Target& target, const std::string& source);

/// The same rules on the preprocessor's output, for the lines that came from `sources`.
std::optional<std::string> broken_rule_after_expansion(const Target& target, const std::string& expanded,
                                                       const ProjectFiles& sources);

bool matches_any(const std::vector<std::string>& patterns, const std::string& name);

}  // namespace evokernel
