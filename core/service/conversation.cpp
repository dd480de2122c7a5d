#include "core/service/conversation.h"

#include "core/backend/language/language.h"
#include "core/base/mapped.h"
#include "core/generate/feedback.h"
#include "core/generate/prompt.h"
#include "core/generate/reference.h"
#include "core/generate/remarks.h"
#include "core/generate/templates.h"
#include "core/search/turn.h"
#include "core/service/lookups.h"

namespace evokernel {
namespace {

constexpr std::size_t kOutputBytes = 3000;
constexpr std::size_t kResultBytes = 30000;

bool takes_kernel(const ToolCall& call) { return call.name == "try_kernel" || call.name == "compile"; }

}  // namespace

Conversation::Conversation(const Records& records, const CheckSettings& check, const std::string& problem,
                           Plan& plan)
    : records_(records),
      check_(check),
      plan_(plan),
      answering_(records, check, problem, plan),
      request_(plan.question.value().request),
      calls_left_(plan.question.value().tool_calls) {
    if (calls_left_ > 0 && plan.question.value().has_own_calls) request_.tools = model_tools();
}

bool Conversation::take(const ChatReply& reply) {
    const auto calls = reply.calls.empty() ? calls_in_text(reply.text) : reply.calls;
    if (!calls.empty() && calls_left_ > 0 && !reply.truncated) {
        due_ = reply;
        usage_ += reply.usage;
        return false;
    }
    // What it would have tried, had it been allowed to, is its answer.
    auto answer = reply;
    answer.text = with_calls_in_text(reply);
    answer.usage += usage_;

    if (const auto complaint = answering_.read(answer.text).complaint;
        !complaint.empty() && !reply.truncated && !answering_.best_try().empty()) {
        // Its words stay on record, and may hold its lesson.
        answering_.dialogue().rounds.push_back({answer.text, "That did not work: " + complaint});
        return cut_short("its answer could not be used: " + complaint, reply.usage);
    }
    answering_.hand_in(answer);
    return true;
}

void Conversation::carry_out(const Instruments& instruments, bool last) {
    ChatRound round{due_.text, due_.calls, due_.verbatim};
    auto written = due_.calls.empty() ? calls_in_text(due_.text) : std::vector<ToolCall>();
    std::string results;
    for (auto& call : due_.calls.empty() ? written : round.calls) {
        call.result = calls_left_ > 0 ? abridge(result_of(call, instruments), kResultBytes)
                                      : "Not carried out, since your calls are spent.";
        calls_left_ = std::max(calls_left_ - 1, 0);
        results += fmt::format("# The result of {}\n\n{}\n\n", printable(call.name), call.result);
    }
    if (last) calls_left_ = 0;
    const auto reminder = calls_left_ == 0 ? "No calls are left. Give your final answer."
                                           : fmt::format("Calls left: {}.", calls_left_);
    // After a user's message, some servers drop the reasoning that led to the calls.
    if (round.calls.empty())
        round.response = results + reminder;
    else
        round.calls.back().result += "\n\n" + reminder;
    request_.rounds.push_back(std::move(round));

    auto& dialogue = answering_.dialogue();
    dialogue.rounds.push_back({with_calls_in_text(due_), results + reminder});
    request_.label = dialogue.label_after(dialogue.rounds.size());
}

bool Conversation::cut_short(const std::string& reason, const Usage& wasted) {
    const auto best = answering_.best_try();
    if (best.empty()) return false;
    answering_.hand_in({.text = "Answer: " + best, .usage = usage_ += wasted});
    plan_.notes.push_back(fmt::format("{} was handed in for the model, since {}", best, reason));
    return true;
}

std::string Conversation::result_of(const ToolCall& call, const Instruments& instruments) try {
    if (takes_kernel(call)) return judged(call, instruments);
    if (call.name == "read") return read(call.argument);
    if (call.name != "look_up")
        throw InputError("there is no such tool. The tools are {}",
                         join(mapped(model_tools(), &ToolSpec::name), ", "));
    const auto found = look_up_names(records_.memory(), answering_.problem().reach(), call.argument);
    for (const auto* item : found.items) answering_.note_reading(*item);
    return found.text;
} catch (const InputError& mistake) {
    return fmt::format("That did not work: {}", mistake.what());
}

std::string Conversation::judged(const ToolCall& call, const Instruments& instruments) {
    const auto& problem = answering_.problem();
    const auto answer = answering_.read(call.argument);
    if (answer.is_cut_off) throw InputError("it ends in the middle of its code");
    if (!answer.complaint.empty()) throw InputError("{}", answer.complaint);
    const auto& candidate = answer.candidate;
    const bool only_builds = call.name == "compile";
    auto [verdict, output] =
        only_builds
            ? Tried{instruments.build(problem, candidate.source)}
            : instruments.try_out(problem, candidate.source, rival_in(records_.problem(problem.id), check_));
    verdict.warnings.insert(verdict.warnings.end(), answer.notes.begin(), answer.notes.end());
    const auto name = answering_.keep_try(answer, verdict);
    auto text = fmt::format("This is {}. ", name);
    if (!only_builds || verdict.compile.status != GateStatus::Passed)
        text += report_on(problem, {.candidate = candidate, .verdict = verdict});
    else if (candidate.schedule)
        text += fmt::format("It builds.\n{}\n{}", feedback_on(verdict),
                            shown_schedule(compiler_for(problem), *candidate.schedule));
    else
        text += "It builds.\n" + feedback_on(verdict);
    if (const auto best = answering_.best_try(); verdict.feasible() && best != name)
        text += fmt::format("\nYour fastest is still {}.", best);
    return output.empty() ? text : text + "\n\nIt printed:\n\n" + fenced(abridge(output, kOutputBytes));
}

std::string Conversation::read(const std::string& what) {
    const auto& problem = answering_.problem();
    const auto name = kernel_name(what);
    if (const auto* item = records_.memory().find(name);
        item != nullptr && item->serves(problem.target) &&
        item->steering_for(problem.reach()) != Steering::Banned) {
        answering_.note_reading(*item);
        return reference_to(*item);
    }
    const auto kernels = answering_.kernels();
    if (const auto named = std::ranges::find(kernels, name, &NamedKernel::name);
        named != kernels.end() && !records_.memory().contains(name)) {
        const auto number = what.find_first_of("0123456789");
        const auto rest = std::min(what.find_first_not_of("0123456789`", number), what.size());
        return read_kernel(problem, *named->attempt, std::string_view(what).substr(rest));
    }
    if (const auto* start = records_.problem(problem.id).find(plan_.attempt.parent);
        start != nullptr && !name.starts_with('#') && !name.starts_with("try ") &&
        (name.starts_with("helper") || !contains(name, "/")))
        return read_kernel(problem, *start, name);
    throw InputError("there is no item or kernel `{}`", printable(name));
}

}  // namespace evokernel
