#include "core/compiler/schedule/step.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <sstream>

#include "core/base/mapped.h"
#include "core/base/spelling.h"
#include "core/base/text.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kLargestArgument = 1 << 30;
constexpr std::size_t kLongestSchedule = 1 << 20;
constexpr std::size_t kLongestWord = 200;

std::optional<std::int64_t> number_before(std::string_view text, std::string_view ending) {
    std::int64_t value = 0;
    const auto* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
    const bool fits = value > 0 && value <= kLargestArgument;
    return fits && text.substr(static_cast<std::size_t>(end - text.data())) == ending ? std::optional(value)
                                                                                      : std::nullopt;
}

bool is_axis(std::string_view text) {
    return text == "terms" || text == "i0" || (text.starts_with('i') && number_before(text.substr(1), ""));
}

bool is_name(std::string_view text) {
    return std::ranges::all_of(
        text, [](char c) { return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z'); });
}

std::vector<std::string> words_in(std::string_view text) {
    std::istringstream stream{std::string(text)};
    return {std::istream_iterator<std::string>(stream), {}};
}

bool fits_form(const Step& step, std::string_view form) {
    if (form == "AXIS...") return !step.arguments.empty() && std::ranges::all_of(step.arguments, is_axis);
    const auto blanks = words_in(form);
    if (blanks.size() != step.arguments.size()) return false;
    for (std::size_t i = 0; i < blanks.size(); ++i) {
        const auto& given = step.arguments[i];
        const bool fits = blanks[i] == "N"       ? step.number(i).has_value()
                          : blanks[i] == "N%"    ? step.percent(i).has_value()
                          : blanks[i] == "RANK"  ? step.rank(i).has_value()
                          : blanks[i] == "AXIS"  ? is_axis(given)
                          : blanks[i] == "STAGE" ? is_name(given)
                                                 : given == blanks[i];
        if (!fits) return false;
    }
    return true;
}

const Word& word_for(const Step& step, const std::string& name) {
    const auto found = std::ranges::find(all_words(), name, &Word::name);
    if (found != all_words().end()) return *found;
    auto names = mapped(all_words(), [](const Word& word) { return std::string(word.name); });
    names.insert(names.end(), {"part", "without"});
    throw Refusal(step,
                  fmt::format("there is no step `{}`. The nearest is `{}`", name, nearest_name(name, names)));
}

[[noreturn]] void refuse_arguments(const Step& step, const Word& word) {
    std::vector<std::string> usages;
    std::vector<std::string> keywords;
    for (const auto form : word.forms) {
        usages.push_back(fmt::format("`{}`", trim(fmt::format("{} STAGES {}", word.name, form))));
        for (const auto& blank : words_in(form)) {
            if (is_name(blank)) keywords.push_back(blank);
            if (blank.starts_with("AXIS")) keywords.insert(keywords.end(), {"terms", "i0", "i1"});
        }
    }
    const auto mistyped = std::ranges::find_if(step.arguments, [&](const std::string& given) {
        return given.front() >= 'a' && given.front() <= 'z' && !is_axis(given) &&
               std::ranges::count(keywords, given) == 0;
    });
    const auto hint = mistyped == step.arguments.end() || keywords.empty()
                          ? ""
                          : fmt::format("`{}` means nothing here, and the nearest word is `{}`. ", *mistyped,
                                        nearest_name(*mistyped, keywords));
    throw Refusal(step,
                  fmt::format("{}It is written {}, with commas between stages", hint, join(usages, " or ")));
}

/// The words after the first: targets with commas between, then arguments.
void read_operands(Step& step, std::span<const std::string> words) {
    for (bool wants_target = true; !words.empty(); words = words.subspan(1)) {
        if (words.front() == ",")
            wants_target = step.arguments.empty();
        else
            (std::exchange(wants_target, false) ? step.targets : step.arguments).push_back(words.front());
    }
}

void check_operands(const Step& step) {
    const auto& word = word_for(step, step.word);
    if (step.targets.empty())
        throw Refusal(step, "it needs the name of a stage, or `*` for all that it suits");
    for (const auto& target : step.targets) {
        if (!is_name(replace_all(target, "*", "")))
            throw Refusal(step, fmt::format("`{}` is no name", target));
    }
    if (std::ranges::none_of(word.forms, [&](std::string_view form) { return fits_form(step, form); }))
        refuse_arguments(step, word);
    if (word.forms_parts && !step.part.empty() && std::ranges::any_of(step.targets, is_pattern))
        throw Refusal(step, "it forms the parts, so with a `*` it must come before the first of them");
}

/// The same for two steps of which the later replaces the earlier; empty if steps like it add up.
std::string subject_of(const Step& step) {
    if (step.word == "slice" && step.arguments.size() == 2) return "";
    auto subject = fmt::format("{}|{}|{}|", step.part, step.word, join(step.targets, ","));
    if (step.word == "inline") return subject + join(step.arguments, " ");
    return (step.word == "split" || step.word == "unroll") && step.arguments.size() > 1
               ? subject + step.arguments[0]
               : subject;
}

std::vector<Step> without_replaced(std::vector<Step> steps) {
    std::map<std::string, std::size_t> latest;
    for (std::size_t i = 0; i < steps.size(); ++i) {
        const auto subject = subject_of(steps[i]);
        if (subject.empty()) continue;
        const auto [entry, is_new] = latest.emplace(subject, i);
        if (is_new) continue;
        auto& earlier = steps[entry->second];
        // Without arguments, a step only asks for what the earlier one has already.
        if (steps[i].arguments.empty()) {
            earlier.spared = steps[i].spared;
            steps[i].word.clear();
        } else {
            earlier.word.clear();
            entry->second = i;
        }
    }
    std::erase_if(steps, [](const Step& step) { return step.word.empty(); });
    return steps;
}

void take_out(std::vector<Step>& steps, const Word& word, const std::string& part) {
    std::erase_if(
        steps, [&](const Step& old) { return old.word == word.name && (part.empty() || old.part == part); });
    for (auto& old : steps) {
        if (old.word == word.name && !word.forms_parts && old.reaches(part) &&
            std::ranges::any_of(old.targets, is_pattern))
            old.spared.push_back(part);
    }
}

}  // namespace

std::optional<std::int64_t> Step::number(std::size_t position) const {
    return position < arguments.size() ? number_before(arguments[position], "") : std::nullopt;
}

std::optional<std::int64_t> Step::percent(std::size_t position) const {
    return position < arguments.size() ? number_before(arguments[position], "%") : std::nullopt;
}

std::optional<std::size_t> Step::rank(std::size_t position) const {
    constexpr std::array<std::string_view, 5> kRanks{"1st", "2nd", "3rd", "4th", "5th"};
    if (position >= arguments.size()) return std::nullopt;
    const auto* found = std::ranges::find(kRanks, arguments[position]);
    return found == kRanks.end() ? std::nullopt : std::optional<std::size_t>(found - kRanks.begin());
}

bool Step::has(std::string_view argument) const { return std::ranges::count(arguments, argument) > 0; }

std::string Step::text() const {
    return std::string(trim(fmt::format("{} {} {}", word, join(targets, ", "), join(arguments, " "))));
}

bool Step::reaches(std::string_view part_name) const {
    return part.empty() ? std::ranges::count(spared, part_name) == 0 : part == part_name;
}

Refusal::Refusal(const Step& step, std::string_view reason, std::string target)
    : Unsupported("line {}, `{}`: {}", step.line, printable(step.text().substr(0, kLongestWord)),
                  printable(reason)),
      line(step.line),
      target(std::move(target)) {}

const std::vector<Word>& all_words() {
    static const std::vector<Word> words{
        {"layout", true, {"channels_last"}, "keep channels innermost"},
        {"winograd", true, {"", "N"}, "convolve by Winograd's method"},
        {"narrow", true, {""}, "find an extreme's stretch before its position"},
        {"inline",
         true,
         {"", "costly", "long", "unpacking", "into STAGE"},
         "compute values where they are read"},
        {"factor", true, {""}, "sum before multiplying"},
        {"fold", true, {""}, "fold scales into weights"},
        {"prepare", true, {""}, "prepare weights once"},
        {"unravel", true, {""}, "unravel small matrices"},
        {"spread", true, {"", "N"}, "spread long reductions"},
        {"slice", true, {"", "N%", "AXIS N"}, "work slice by slice"},
        {"fuse", true, {""}, "fuse loops"},
        {"stream", true, {"", "N", "RANK"}, "stream reductions"},
        {"page", true, {""}, "read pages where they lie"},
        {"join", true, {""}, "join launches into one"},
        {"tensorise", false, {"", "tensor_cores", "warpgroups", "fractals", "dots"}, "tile products"},
        {"shift", false, {""}, "shift a convolution's matrix"},
        {"pack", false, {"left", "right", "smaller"}, "choose what to pack"},
        {"prepack", false, {""}, "pack weights once"},
        {"atomic", false, {""}, "scatter atomically"},
        {"vectorise", false, {"", "N"}, "use vectors"},
        {"transpose", false, {""}, "transpose tiles"},
        {"tile", false, {"AXIS", "AXIS AXIS", "RANK"}, "lay the tiles out"},
        {"split",
         false,
         {"AXIS N", "N%", "RANK", "rows N", "columns N", "depth N", "columns N%", "rows N N", "columns N N"},
         "size the tiles"},
        {"reorder", false, {"AXIS..."}, "reorder loops"},
        {"bind", false, {"", "N"}, "use all cores"},
        {"block", false, {"N"}, "size the blocks"},
        {"unroll", false, {"N", "rows N", "columns N"}, "unroll"},
        {"keep", false, {"", "N"}, "keep rows on the core"},
        {"pipeline", false, {""}, "overlap copies with work"},
        {"prefetch", false, {""}, "prefetch"},
        {"bypass", false, {""}, "bypass the cache"},
        {"approximate", false, {""}, "approximate exponentials"},
        {"skip", false, {""}, "skip masked terms"},
        {"overlap", false, {""}, "overlap launches"},
    };
    return words;
}

const Word& word_named(std::string_view word) { return *std::ranges::find(all_words(), word, &Word::name); }

std::vector<Step> read_steps(std::string_view text) {
    if (text.size() > kLongestSchedule)
        throw Unsupported("a schedule may have at most {}", format_bytes(kLongestSchedule));
    std::vector<Step> steps;
    std::string part;
    int number = 0;
    for (const auto line : split(text, '\n')) {
        ++number;
        for (const auto piece : split(line.substr(0, line.find('#')), ';')) {
            const auto words = words_in(replace_all(lower_case(piece), ",", " , "));
            if (words.empty()) continue;
            Step step{.word = words.front(), .part = part, .line = number};
            if (std::ranges::any_of(words, [](const auto& word) { return word.size() > kLongestWord; }))
                throw Refusal(step, fmt::format("a word may have at most {} letters", kLongestWord));
            if (step.word.ends_with("orize")) step.word = replace_all(step.word, "orize", "orise");
            read_operands(step, std::span(words).subspan(1));
            const bool is_heading = step.word == "part" || step.word == "without";
            if (is_heading && (step.targets.size() != 1 || !step.arguments.empty()))
                throw Refusal(step, "it takes one word");
            if (step.word == "part") {
                part = replace_all(step.targets.front(), ":", "");
                if (part == "*") part.clear();
                if (!is_name(part)) throw Refusal(step, fmt::format("`{}` is no name", part));
            } else if (step.word == "without") {
                take_out(steps, word_for(step, step.targets.front()), part);
            } else {
                check_operands(step);
                steps.push_back(std::move(step));
            }
        }
    }
    return without_replaced(std::move(steps));
}

std::string text_of(std::span<const Step> steps) {
    std::string text;
    std::string part;
    const auto write = [&](const std::string& under, const std::string& line) {
        if (std::exchange(part, under) != under)
            text += fmt::format("{}part {}\n", text.empty() ? "" : "\n", part.empty() ? "*" : part);
        text += fmt::format("{}{}\n", part.empty() ? "" : "  ", line);
    };
    // A `without` stands as late as it can: before a step of its word that is for its part.
    std::set<std::pair<std::string, std::string>> spared;  // parts and words
    const auto write_spared = [&](const auto& is_due) {
        std::erase_if(spared, [&](const auto& each) {
            if (is_due(each.first, each.second)) write(each.first, "without " + each.second);
            return is_due(each.first, each.second);
        });
    };
    for (const auto& step : steps) {
        write_spared(
            [&](const auto& name, const auto& word) { return word == step.word && step.reaches(name); });
        write(step.part,
              step.text() + (step.proposals.empty() ? "" : "  # or ") + join(step.proposals, ", or "));
        for (const auto& name : step.spared) spared.emplace(name, step.word);
    }
    write_spared([](const auto&, const auto&) { return true; });
    return text;
}

std::string confined(std::string_view steps, const std::string& part, std::string_view schedule) {
    auto had = mapped(steps_reaching(schedule, part), &Step::text);
    auto text = fmt::format("part {}\n", part);
    for (const auto line : split(steps, '\n')) {
        for (const auto piece : split(line.substr(0, line.find('#')), ';')) {
            const auto words = words_in(lower_case(piece));
            if (words.size() < 2 || words[0] == "part") continue;
            const bool takes_out = words[0] == "without";
            const auto word = std::ranges::find(all_words(), words[takes_out ? 1 : 0], &Word::name);
            if (word != all_words().end() && word->forms_parts) continue;
            if (takes_out)
                std::erase_if(had, [&](const std::string& step) { return step.starts_with(words[1] + " "); });
            if (std::ranges::count(had, join(words, " ")) == 0) text += fmt::format("{}\n", trim(piece));
        }
    }
    return text;
}

std::vector<Step> steps_reaching(std::string_view schedule, std::string_view part) {
    auto steps = read_steps(schedule);
    std::erase_if(steps, [&](const Step& step) { return !forms_parts(step.word) && !step.reaches(part); });
    for (auto& step : steps) {
        step.part.clear();
        step.spared.clear();
    }
    return without_replaced(std::move(steps));
}

std::string with_steps(std::string_view schedule, std::string_view more) {
    read_steps(more);  // so that a mistake is told by its own line
    return text_of(read_steps(fmt::format("{}\npart *\n{}", schedule, more)));
}

std::string generalised(std::string_view schedule) {
    std::vector<Step> steps;
    for (auto step : read_steps(schedule)) {
        if (!std::ranges::all_of(step.targets, is_pattern)) {
            if (step.word == "tile" || step.word == "split" || step.word == "reorder") continue;
            const bool carries_over = step.word == "layout" || step.word == "winograd" ||
                                      step.word == "tensorise" || step.word == "pack" ||
                                      step.word == "block" || step.word == "unroll";
            if (!carries_over) step.arguments.clear();
            step.targets = {"*"};
        }
        step.part.clear();
        step.spared.clear();
        steps.push_back(std::move(step));
    }
    return text_of(without_replaced(std::move(steps)));
}

}  // namespace evokernel::compiler
