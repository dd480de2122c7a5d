#pragma once

#include <tl/expected.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "core/domain/source.h"

namespace evokernel {

/// Whole lines to find once in a source, and what to put in their place.
struct Edit {
    std::vector<std::string> search;
    std::vector<std::string> replacement;
    bool is_complete = true;
    std::string heading;  ///< the last line before it that could name a file
};

/// The SEARCH/REPLACE blocks in a reply.
std::vector<Edit> search_and_replace_edits(std::string_view reply);

/// The hunks of a unified diff. Their line numbers are ignored, since models get them wrong.
std::vector<Edit> diff_edits(std::string_view diff);

/// In a project, an edit whose heading names a file is made there. Indentation need not match. Fails, in
/// words for the model, if a search finds no place or several.
tl::expected<Source, std::string> apply_edits(Source source, const std::vector<Edit>& edits);

}  // namespace evokernel
