#include "tests/support/random_schedule.h"

#include "core/base/text.h"
#include "core/compiler/schedule/step.h"

namespace evokernel::testing {
namespace {

template <class Items>
const auto& one_of(const Items& items, Random& random) {
    return items.at(random.below(items.size()));
}

std::vector<std::string> stages_of(const compiler::Compiler& compiler, compiler::Level level,
                                   const Schedule& schedule) {
    const auto text = compiler.text_of(level, schedule);
    std::vector<std::string> names;
    for (const auto line : split(text, '\n')) {
        if (contains(line, "  # ")) names.emplace_back(trim(line.substr(0, line.find(':'))));
    }
    return names;
}

std::string with_blanks_filled(std::string_view form, Random& random) {
    constexpr std::array kNumbers{"1", "2", "3", "4", "5", "8", "16", "24", "32", "48", "64"};
    constexpr std::array kAxes{"i0", "i0", "i1", "i1", "i2", "terms", "terms"};
    std::string text;
    for (const auto blank : split(form, ' ')) {
        text += " ";
        text += blank == "N"         ? one_of(kNumbers, random)
                : blank == "N%"      ? one_of(std::array{"1%", "2%", "30%"}, random)
                : blank == "RANK"    ? one_of(std::array{"2nd", "3rd"}, random)
                : blank == "AXIS"    ? one_of(kAxes, random)
                : blank == "AXIS..." ? "i1 i0"
                                     : std::string(blank == "STAGE" ? "result" : blank);
    }
    return text;
}

/// Adds named steps, of which those that apply stay.
Schedule with_named_steps(const compiler::Compiler& compiler, Schedule schedule, bool forms_parts,
                          Random& random) {
    const auto names =
        stages_of(compiler, forms_parts ? compiler::Level::Stages : compiler::Level::Nests, schedule);
    for (std::size_t count = std::min<std::size_t>(3 * names.size(), 40); count-- > 0;) {
        const auto& word = one_of(compiler::all_words(), random);
        if (word.forms_parts != forms_parts) continue;
        const auto first = random.below(names.size());
        auto targets = names[first];
        if (const auto second = first + 1 + random.below(3);
            (word.name == "fuse" || word.name == "stream") && second < names.size())
            targets += ", " + names[second];
        schedule.text += fmt::format("{} {}{}\n", word.name, targets,
                                     with_blanks_filled(one_of(word.forms, random), random));
    }
    return compiler.adapted(schedule);
}

}  // namespace

Schedule random_schedule(const compiler::Compiler& compiler, Random& random) {
    Schedule schedule;
    for (const auto* usual : {"inline *", "fuse *", "vectorise *", "bind *", "tensorise *"}) {
        if (random.chance(0.85)) schedule.text += fmt::format("{}\n", usual);
    }
    for (const auto& word : compiler::all_words()) {
        if (random.chance(0.4))
            schedule.text +=
                fmt::format("{} *{}\n", word.name, with_blanks_filled(one_of(word.forms, random), random));
    }
    if (random.chance(0.4)) schedule.text += "inline padded*\n";
    if (random.chance(0.4))
        schedule.text += fmt::format("inline * costly\nstream * {}\n", one_of(std::array{3, 4, 8}, random));
    return with_named_steps(compiler, with_named_steps(compiler, compiler.adapted(schedule), true, random),
                            false, random);
}

}  // namespace evokernel::testing
