#include "core/generate/grammar.h"

#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/compiler/schedule/step.h"

namespace evokernel {
namespace {

constexpr std::string_view kSharedRules = R"gbnf(
targets ::= "*" | stage (", " stage){0,7}
number ::= [1-9] [0-9]{0,4}
axis ::= "terms" | "i" [0-5]
rank ::= "2nd" | "3rd"
)gbnf";

std::string literal(const std::string& text) {
    return '"' + replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::string rule_for_form(std::string_view form) {
    std::string rule;
    for (const auto blank : split(form, ' ')) {
        if (blank.empty()) continue;
        rule += R"( " " )";
        rule += blank == "N"         ? "number"
                : blank == "N%"      ? R"(number "%")"
                : blank == "RANK"    ? "rank"
                : blank == "AXIS"    ? "axis"
                : blank == "AXIS..." ? R"(axis (" " axis){0,4})"
                : blank == "STAGE"   ? "stage"
                                     : literal(std::string(blank));
    }
    return rule.empty() ? R"("")" : rule;
}

}  // namespace

std::string schedule_grammar(const std::vector<std::string>& words, const std::vector<std::string>& stages,
                             const std::vector<std::string>& items) {
    const auto steps = mapped(words, [](const std::string& word) {
        return fmt::format(R"("{} " targets ({}))", word,
                           join(mapped(compiler::word_named(word).forms, rule_for_form), " | "));
    });
    const auto either = [](const auto& texts) { return join(mapped(texts, literal), " | "); };
    auto grammar = fmt::format(
        R"(root ::= "Summary: " [^\n`]{{5,120}} "\n" {} "```schedule\n" (step "\n"){{1,12}} "```")",
        items.empty() ? "" : R"("Used: " ("none" | item (", " item){0,3}) "\n")");
    grammar += fmt::format("\nstep ::= {} | \"without \" ({})\nstage ::= {}", join(steps, " | "),
                           either(words), either(stages));
    if (!items.empty()) grammar += "\nitem ::= " + either(items);
    return grammar.append(kSharedRules);
}

}  // namespace evokernel
