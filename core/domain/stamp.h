#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/domain/candidate.h"
#include "core/domain/problem.h"

namespace evokernel {

/// The last lines of a generated kernel's opening comment. They say what it was written for and from. An edit
/// leaves them as they were, so it can be told later what was edited.
struct Stamp {
    std::string sizes;   ///< in words
    std::string bodies;  ///< the parts that someone else wrote, likewise
    std::string sizes_sum;
    std::string schedule_sum;
    std::string code_sum;

    /// `code` is all that follows the comment.
    static Stamp of(const Problem& problem, const Schedule& schedule, std::string_view code);
    static bool has_line(std::string_view line);

    std::string text() const;
    bool is_for(const Problem& problem) const;

    bool operator==(const Stamp&) const = default;
};

/// "rows=8, length=1 to 512".
std::string sizes_in_words(const Problem& problem);

/// What an export as source puts before a kernel's own text.
constexpr std::string_view kExportOpening = "#define IS_THE_KERNEL\n#include \"task.h\"\n";

/// A file that the built-in generator wrote, and that anyone may have edited since.
struct GeneratedFile {
    std::string steps;  ///< each on the line that it has in the file
    std::optional<Stamp> stamp;
    std::string code;

    /// Nothing for a file without the generator's opening comment.
    static std::optional<GeneratedFile> read(std::string_view text);

    /// False without a stamp.
    bool has_stamped_steps() const;
    bool has_stamped_code() const;
};

/// But for blank lines, the spaces round a line, and the name by which a file includes itself.
bool are_same_lines(std::string_view a, std::string_view b);

}  // namespace evokernel
