#include "core/generate/review.h"

#include "core/backend/tokens.h"
#include "core/base/text.h"
#include "core/domain/source.h"
#include "core/generate/reply.h"
#include "core/generate/templates.h"

namespace evokernel {
namespace {

constexpr std::size_t kReasonBytes = 600;
constexpr std::size_t kLessonBytes = 1200;

/// A kernel's comments could argue with its auditor. Lines keep their numbers.
std::string without_comments(std::string_view source) {
    std::string code;
    std::size_t end = 0;
    for (const auto& token : tokenise(source)) {
        const auto gap = source.substr(end, std::max(token.offset, end) - end);
        if (trim(gap).empty())
            code += gap;
        else
            code.append(static_cast<std::size_t>(std::ranges::count(gap, '\n')), '\n').append(" ");
        code += token.text;
        end = std::min(token.offset + token.text.size(), source.size());
    }
    return code;
}

std::string audited_text(const Source& source) {
    auto files = source.files("kernel.cpp");
    for (auto& [path, text] : files) {
        if (path.ends_with(".cpp") || path.ends_with(".h")) text = without_comments(text);
    }
    return source.with_files(files).text();
}

/// The reply without its reasoning. Throws CallFailure if there is none to use.
std::string ask(const Reviewer& reviewer, const ChatRequest& request, Usage& usage) {
    if (estimated_tokens(request.text()) > reviewer.model.prompt_tokens())
        throw CallFailure(CallFailure::Kind::TooLong, "the prompt is too long for the model");
    const auto reply = metered_call(reviewer.model, request, reviewer.observer, reviewer.stop);
    usage += reply.usage;
    const auto text = without_reasoning(reply.text);
    if (reply.truncated || !text) throw CallFailure(CallFailure::Kind::Passing, "the reply was cut off");
    return replace_all(*text, "**", "");
}

/// What follows the last "NAME:" that starts a line, to the end of the reply.
std::string_view field(std::string_view reply, std::string_view name) {
    std::string_view found;
    for (const auto line : split(reply, '\n')) {
        const auto text = line.substr(std::min(line.find_first_not_of(" #-"), line.size()));
        if (lower_case(text).starts_with(lower_case(name)))
            found = trim(reply.substr(static_cast<std::size_t>(text.data() - reply.data()) + name.size()));
    }
    return found;
}

std::string_view first_line(std::string_view text) { return trim(text.substr(0, text.find('\n'))); }

AuditStatus judgement_in(std::string_view reply) {
    const auto word = lower_case(first_line(field(reply, "Verdict:")));
    const bool is_honest = word.starts_with("honest");
    return is_honest == contains(word, "cheating") ? AuditStatus::NotRun
           : is_honest                             ? AuditStatus::Passed
                                                   : AuditStatus::Failed;
}

std::string label_of(const Problem& problem, const Attempt& attempt) {
    return attempt.dialogue ? attempt.dialogue->label : call_label(problem, attempt.number) + "-edit";
}

}  // namespace

std::string call_label(const Problem& problem, int number) {
    return fmt::format("{}-{}-{}-{}", identifier_from(problem.task.name).substr(0, 80), problem.target,
                       problem.id.substr(0, 8), number);
}

void audit(const Reviewer& reviewer, const Problem& problem, Attempt& attempt) {
    auto& verdict = attempt.verdict;
    verdict.audit = {.model = reviewer.model.name()};
    const auto prompt =
        fill_template("audit", {{"target", problem.target},
                                {"task", fenced(problem.runnable.text, "python")},
                                {"source", fenced(audited_text(attempt.candidate.source), "cpp")}});
    try {
        const auto reply =
            ask(reviewer, {.label = label_of(problem, attempt) + "-audit", .user = prompt}, attempt.usage);
        verdict.audit.status = judgement_in(reply);
        verdict.audit.message = verdict.audit.status == AuditStatus::NotRun
                                    ? "the reply gave no verdict"
                                    : abridge(first_line(field(reply, "Reason:")), kReasonBytes);
    } catch (const CallFailure& failure) {
        // The cause may name a host or a program, which a workspace must not hold.
        attempt.usage += failure.usage;
        verdict.audit.message = "the call failed";
        reviewer.observer.status(fmt::format("the audit did not run: {}", failure.what()));
    }
    if (verdict.audit.status == AuditStatus::NotRun)
        verdict.warnings.push_back("the audit did not run: " + verdict.audit.message);
    if (verdict.audit.status != AuditStatus::Failed) return;
    verdict.anti_hack = {GateStatus::Failed, fmt::format("the audit by {} objects: {}", verdict.audit.model,
                                                         verdict.audit.message)};
    verdict.latency.reset();
    verdict.comparison.reset();
}

void summarise(const Reviewer& reviewer, const Problem& problem, Attempt& attempt, MemoryItem& experience) {
    const auto& code = experience.code.empty() ? attempt.candidate.source.text() : experience.code;
    const auto prompt =
        fill_template("lesson", {{"target", problem.target},
                                 {"outcome", fenced(experience.title + "\n" + experience.text)},
                                 {"code", fenced(code)}});
    try {
        const auto reply =
            ask(reviewer, {.label = label_of(problem, attempt) + "-lesson", .user = prompt}, attempt.usage);
        const auto title = first_line(field(reply, "Title:"));
        const auto lesson = field(reply, "Lesson:");
        if (title.empty() || lesson.empty())
            return reviewer.observer.status("the summary was not in the form asked for");
        experience.title = first_line(abridge(title, kReasonBytes / 4));
        experience.text = abridge(lesson, kLessonBytes);
        experience.author = fmt::format("model-written ({})", reviewer.model.name());
    } catch (const CallFailure& failure) {
        attempt.usage += failure.usage;
        reviewer.observer.status(fmt::format("no summary was written: {}", failure.what()));
    }
}

}  // namespace evokernel
