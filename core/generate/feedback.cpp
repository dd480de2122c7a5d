#include "core/generate/feedback.h"

#include "core/backend/language/language.h"
#include "core/domain/verdict_text.h"
#include "core/generate/templates.h"

namespace evokernel {
namespace {

constexpr std::size_t kFeedbackBytes = 3000;
constexpr std::size_t kMostListedAttempts = 8;
constexpr std::size_t kHotLines = 5;

/// What a failed or undecided attempt was told.
std::string complaint_in(const Verdict& verdict) {
    if (verdict.outcome() != Outcome::Undecided) return verdict.feedback();
    return verdict.compile.status == GateStatus::Passed ? verdict.correctness.message
                                                        : verdict.compile.message;
}

/// The text at a place such as "kernel.cpp:12".
std::string line_at(const std::string& place, const Source& source) {
    const auto colon = std::min(place.rfind(':'), place.size() - 1);
    auto file = source.text();
    if (const auto* project = source.project()) {
        const auto files = project->files();
        // A place has only the file's name, which the host code's may share.
        const auto found = std::ranges::find_if(files, [&](const auto& each) {
            return !contains(each.first, project_format().host_folder) &&
                   ("/" + each.first).ends_with("/" + place.substr(0, colon));
        });
        file = found == files.end() ? "" : found->second;
    }
    const auto lines = split(file, '\n');
    const auto number = std::strtoul(place.c_str() + colon + 1, nullptr, 10);
    return number > 0 && number <= lines.size() ? std::string(trim(lines[number - 1])) : "";
}

}  // namespace

std::string feedback_on(const Verdict& verdict) {
    auto text = complaint_in(verdict);
    for (const auto& warning : verdict.warnings) text += "\nwarning: " + warning;
    return text.empty() ? "" : fenced(abridge(trim(text), kFeedbackBytes));
}

std::string list_of(std::vector<const Attempt*> attempts) {
    if (attempts.size() > kMostListedAttempts)
        attempts.erase(attempts.begin(), attempts.end() - kMostListedAttempts);
    std::vector<std::string> lines;
    for (const auto* attempt : attempts) {
        const auto& verdict = attempt->verdict;
        const auto feedback = complaint_in(verdict);
        const auto detail = attempt->repeats != 0 ? fmt::format("the same as #{}", attempt->repeats)
                            : verdict.feasible()  ? describe_standing(verdict)
                                                  : replace_all(abridge(feedback, 200), "\n", " ");
        lines.push_back(fmt::format("- #{}: {}. Result: {} ({})", attempt->number, attempt->candidate.summary,
                                    describe_result(verdict), detail));
        if (attempt->dialogue && !attempt->dialogue->lesson.empty())
            lines.back() += ". Its lesson: " + attempt->dialogue->lesson;
    }
    return join(lines, "\n");
}

std::string profile_of(const Attempt& attempt) {
    const auto& cycles = attempt.verdict.latency->profile.line_cycles;
    std::vector<std::pair<std::string, double>> lines(cycles.begin(), cycles.end());
    std::ranges::stable_sort(lines, std::greater{}, [](const auto& line) { return line.second; });
    double total = 0;
    for (const auto& line : lines) total += line.second;
    lines.resize(std::min(lines.size(), kHotLines));
    auto text = describe_latency(*attempt.verdict.latency);
    if (!lines.empty())
        text += "\nThe busiest lines, by their share of all the pipes' cycles (pipes overlap):";
    for (const auto& [place, count] : lines)
        text += fmt::format("\n- {:.0f}%, {}: {}", 100 * count / total, place,
                            line_at(place, attempt.candidate.source));
    return text;
}

}  // namespace evokernel
