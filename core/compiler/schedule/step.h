#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/compiler/ir/unsupported.h"

// A schedule's text, which docs/schedules.md describes.
namespace evokernel::compiler {

/// One line: a word, the stages that it is for, and its arguments.
struct Step {
    std::string word;
    std::vector<std::string> targets;  ///< names, in which `*` stands for anything
    std::vector<std::string> arguments;
    std::string part;  ///< the one that it is under, if any
    int line = 0;
    std::vector<std::string> proposals;  ///< other arguments, best first
    std::vector<std::string> spared;     ///< the parts that do without it, though it is under none

    /// An argument, if it has that form: "128", "50%", or "2nd", which is rank 1.
    std::optional<std::int64_t> number(std::size_t position) const;
    std::optional<std::int64_t> percent(std::size_t position) const;
    std::optional<std::size_t> rank(std::size_t position) const;

    bool has(std::string_view argument) const;
    std::string text() const;

    /// Whether a `*` in it stands for the stages of this part.
    bool reaches(std::string_view part_name) const;
};

/// Why a schedule cannot be read, or why one of its steps cannot apply.
class Refusal : public Unsupported {
public:
    Refusal(const Step& step, std::string_view reason, std::string target = "");

    int line;
    std::string target;  ///< the one at fault, if any is
};

/// A kind of step.
struct Word {
    std::string_view name;
    bool forms_parts = false;             ///< otherwise it is one of a part's own steps
    std::vector<std::string_view> forms;  ///< of its arguments
    std::string_view gist;                ///< what it does, in a few plain words
};

const std::vector<Word>& all_words();
const Word& word_named(std::string_view word);
inline bool forms_parts(std::string_view word) { return word_named(word).forms_parts; }

inline bool is_pattern(std::string_view target) { return target.find('*') != std::string_view::npos; }

/// Leaves out the steps that later ones replace. Throws Refusal.
std::vector<Step> read_steps(std::string_view text);

/// With the proposals as comments.
std::string text_of(std::span<const Step> steps);

/// A schedule with `more` steps after its own. Throws Refusal.
std::string with_steps(std::string_view schedule, std::string_view more);

/// A recipe's steps, for one part of `schedule` alone: less those that form parts, and those that it has.
std::string confined(std::string_view steps, const std::string& part, std::string_view schedule);

/// The steps that bear on one part, as if they were for all.
std::vector<Step> steps_reaching(std::string_view schedule, std::string_view part);

/// What can carry over to another task: the steps for every stage, with no axis or size of this one's.
std::string generalised(std::string_view schedule);

}  // namespace evokernel::compiler
