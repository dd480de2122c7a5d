#include "core/generate/remarks.h"

#include <regex>

#include "core/base/text.h"
#include "core/generate/markdown.h"
#include "core/generate/reply.h"
#include "core/generate/terms.h"

namespace evokernel {
namespace {

constexpr std::size_t kLongestLesson = 900;
constexpr std::size_t kLongestName = 200;

std::string_view without_marks(std::string_view text, std::string_view marks) {
    text.remove_prefix(std::min(text.find_first_not_of(marks), text.size()));
    return text.substr(0, text.find_last_not_of(marks) + 1);
}

/// What follows `label` and a colon on the last line that starts so, whatever its case and emphasis.
std::optional<std::string> labelled(const Markdown& reply, std::string_view label) {
    std::optional<std::string> found;
    for (const auto& line : reply.prose) {
        const auto colon = line.find(':');
        if (colon != std::string::npos &&
            lower_case(without_marks(std::string_view(line).substr(0, colon), " *_`#->")) == label)
            found = without_marks(std::string_view(line).substr(colon + 1), " *\t");
    }
    return found;
}

bool takes_answer(const std::string& tool) {
    return std::ranges::any_of(
        model_tools(), [&](const ToolSpec& each) { return each.name == tool && each.parameter == "answer"; });
}

}  // namespace

Remarks Remarks::in(std::string_view reply) {
    const auto parsed = Markdown::parse(without_reasoning(reply).value_or(""));
    auto lesson = printable(abridge(labelled(parsed, "lesson").value_or(""), kLongestLesson));
    if (lower_case(without_marks(lesson, ".")) == "none") lesson.clear();
    return {labelled(parsed, "used"), std::move(lesson), kernel_name(labelled(parsed, "base").value_or("")),
            kernel_name(labelled(parsed, "answer").value_or(""))};
}

std::vector<ToolCall> calls_in_text(std::string_view reply) {
    const auto text = without_reasoning(reply).value_or("");
    std::vector<ToolCall> calls;
    std::string since_last;
    for (const auto line : split(text, '\n')) {
        auto call = without_marks(line, " *`\t");
        if (!call.starts_with("TOOL ") && !call.starts_with("TOOL:")) {
            since_last.append(line).append("\n");
            continue;
        }
        call = without_marks(call.substr(4), " :*`");
        const auto end = std::min(call.find_first_of(" :*`"), call.size());
        auto& added = calls.emplace_back(ToolCall{.name = lower_case(call.substr(0, end))});
        added.argument = takes_answer(added.name) ? std::exchange(since_last, "")
                                                  : std::string(without_marks(call.substr(end), " :*`<>\""));
    }
    // Some write the call first.
    if (!calls.empty() && takes_answer(calls.back().name) && !contains(calls.back().argument, "```"))
        calls.back().argument += since_last;
    return calls;
}

std::string with_calls_in_text(const ChatReply& reply) {
    auto text = reply.text;
    for (const auto& call : reply.calls) {
        text += takes_answer(call.name)
                    ? fmt::format("\n\n{}\nTOOL {}", call.argument, call.name)
                    : fmt::format("\n\nTOOL {} {}", call.name, replace_all(call.argument, "\n", " "));
    }
    return std::string(trim(text));
}

std::string kernel_name(std::string_view written) {
    static const std::regex kNumbered(R"(^(try|attempt|)[ #]*(\d{1,6})\b)", std::regex::icase);
    std::string name(without_marks(written.substr(0, kLongestName), " `*\"'."));
    std::smatch match;
    if (!std::regex_search(name, match, kNumbered)) return name;
    return (lower_case(match[1].str()) == "try" ? "try " : "#") + match[2].str();
}

}  // namespace evokernel
