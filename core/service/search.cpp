#include "core/service/search.h"

#include "core/backend/language/language.h"
#include "core/generate/lessons.h"
#include "core/generate/reply.h"
#include "core/generate/review.h"
#include "core/service/credit.h"
#include "core/verify/timing.h"

namespace evokernel {
namespace {

/// The earlier attempt with this source and a verdict, if there is one.
const Attempt* earlier_with(const Source& source, const std::vector<const Attempt*>& attempts) {
    const Attempt* found = nullptr;
    for (const auto* attempt : attempts) {
        if ((found == nullptr || attempt->retimes == found->number) &&
            trim(attempt->candidate.source.text()) == trim(source.text()) &&
            attempt->verdict.outcome() != Outcome::Undecided)
            found = attempt;
    }
    return found;
}

/// A kernel that has had its chance against the best does not get another.
Verdict repeated(Verdict verdict, const Attempt* best) {
    if (!verdict.feasible()) return verdict;
    const auto comparison = compare_latencies(*verdict.latency, *best->verdict.latency);
    verdict.comparison = comparison.standing == Standing::Faster || comparison.standing == Standing::Tie
                             ? Comparison{}
                             : comparison;
    return verdict;
}

const Attempt* predecessor(const Attempt& attempt, const ProblemRecord& record,
                           const SearchOptions& options) {
    const auto history = record.under(options.check);
    const bool is_repair = attempt.dialogue && attempt.parent.empty() && !history.empty() &&
                           options.method.strategy != Strategy::PassAtK;
    return is_repair ? history.back() : record.find(attempt.parent);
}

}  // namespace

Search::Search(Records& records, Crew crew, Verify verify, SearchOptions options)
    : records_(records), verify_(std::move(verify)), options_(options) {
    reconfigure(std::move(crew), options.method);
}

void Search::reconfigure(Crew crew, const Method& method) {
    if (method.strategy == Strategy::PassAtK && crew.drafter->model() == nullptr)
        throw InputError("pass-at-k needs a language model: the built-in generator has only one draft");
    crew_ = std::move(crew);
    options_.method = method;
}

void Search::take_reply(Plan& plan, const ChatReply& reply) {
    const auto& [request, base, kept] = plan.question.value();
    auto reading = read_reply(reply.text, base);
    if (reply.truncated || reading.is_cut_off)
        throw CallFailure(CallFailure::Kind::Passing,
                          "the reply was cut off; the model may need a higher limit on its output");
    if (trim(reply.text).empty()) throw CallFailure(CallFailure::Kind::Passing, "the reply was empty");
    plan.attempt.candidate = std::move(reading.candidate);
    plan.attempt.dialogue = Dialogue{request.label, request.text(), reply.text};
    plan.attempt.usage = reply.usage;
    plan.complaint = reading.complaint.empty()
                         ? project_format().departure_from(kept, plan.attempt.candidate.source)
                         : reading.complaint;
}

Verdict Search::judge(const ProblemRecord& record, Plan& plan) {
    auto& attempt = plan.attempt;
    if (!plan.complaint.empty())
        return {.settings = options_.check, .compile = {GateStatus::Failed, plan.complaint}};
    const auto* best = record.best(options_.check);
    const auto* earlier = earlier_with(attempt.candidate.source, record.under(options_.check));
    if (earlier != nullptr && !attempt.by_hand()) {
        attempt.repeats = earlier->number;
        return repeated(earlier->verdict, best);
    }
    return verify_(record.problem, attempt.candidate.source, rival(record));
}

bool Search::needs_verifying(const ProblemRecord& record, const Plan& plan) const {
    return plan.complaint.empty() &&
           earlier_with(plan.attempt.candidate.source, record.under(options_.check)) == nullptr;
}

std::optional<Rival> Search::rival(const ProblemRecord& record) const {
    const auto* best = record.best(options_.check);
    return best == nullptr ? std::nullopt
                           : std::optional(Rival{best->candidate.source, *best->verdict.latency});
}

Judged Search::verify(const ProblemRecord& record, Plan plan) {
    const auto& problem = records_.problem(record.problem.id).problem;  // which makes its attempts whole
    const auto* best = record.best(options_.check);
    auto& attempt = plan.attempt;
    attempt.problem = problem.id;
    attempt.task = problem.task.name;
    attempt.target = problem.target;
    attempt.number = static_cast<int>(record.attempts.size()) + 1;
    // What was asked for as a draft is rewarded as one, even if another kernel has passed meanwhile.
    attempt.stage =
        best == nullptr || (plan.question && attempt.parent.empty()) ? Stage::Drafting : Stage::Refining;
    attempt.verdict = judge(record, plan);
    const auto* before = predecessor(attempt, record, options_);
    return {.attempt = std::move(attempt),
            .before = before == nullptr ? std::nullopt : std::optional(*before),
            .rival = best == nullptr ? "" : best->commit,
            .tags = planner_.tags(problem)};
}

void Search::review(const Problem& problem, Judged& judged, const ChatObserver& observer,
                    const std::stop_token& stop) const {
    auto& attempt = judged.attempt;
    // Only a pass can be false, and the built-in generator has no way to cheat.
    if (crew_.auditor && attempt.verdict.feasible() && attempt.repeats == 0 && !attempt.candidate.schedule)
        audit({*crew_.auditor, observer, stop}, problem, attempt);
    judged.experience = experience_of(attempt, judged.before ? &*judged.before : nullptr, judged.tags);
    if (crew_.summariser && judged.experience)
        summarise({*crew_.summariser, observer, stop}, problem, attempt, *judged.experience);
}

const Attempt& Search::record(const ProblemRecord& record, Judged judged) {
    auto& attempt = judged.attempt;
    // A hand edit may have been recorded while this attempt was under review.
    const auto number = static_cast<int>(records_.problem(record.problem.id).attempts.size()) + 1;
    const auto* best = record.best(options_.check);
    if (attempt.verdict.feasible() && best != nullptr && best->commit != judged.rival) {
        const auto audit = attempt.verdict.audit;
        attempt.verdict = verify_(record.problem, attempt.candidate.source,
                                  Rival{best->candidate.source, *best->verdict.latency});
        attempt.verdict.audit = audit;
    }
    if (std::exchange(attempt.number, number) != number) judged.experience.reset();

    assign_credit(attempt, records_, options_.method);
    std::vector learned{trace_of(record.problem, attempt, judged.tags)};
    if (judged.experience) learned.push_back(std::move(*judged.experience));
    if (options_.method.frozen) learned.clear();
    return records_.add(std::move(attempt), std::move(learned));
}

tl::expected<const Attempt*, std::string> Search::time_again(const std::string& problem, int number) {
    const auto& record = records_.problem(problem);
    const auto original = record.attempts.at(static_cast<std::size_t>(number) - 1);
    const bool is_best = record.best(options_.check)->number == number;
    auto verdict = verify_(record.problem, original.candidate.source, is_best ? std::nullopt : rival(record));
    if (verdict.awaits_timing()) return tl::unexpected<std::string>("the machine is busy");
    if (verdict.outcome() == Outcome::Undecided || (is_best && !verdict.feasible()))
        return tl::unexpected<std::string>("it does not pass here. " + verdict.feedback());
    verdict.audit = original.verdict.audit;

    Attempt attempt{.parent = original.parent,
                    .problem = original.problem,
                    .task = original.task,
                    .target = original.target,
                    .number = static_cast<int>(record.attempts.size()) + 1,
                    .stage = original.stage,
                    .author = original.author,
                    .candidate = original.candidate,
                    .verdict = std::move(verdict),
                    .imported_from = original.imported_from,
                    .retimes = number};
    std::vector<MemoryItem> learned;
    if (original.verdict.awaits_timing() && !original.reward && !is_best) {
        attempt.retrieval = original.retrieval;
        assign_credit(attempt, records_, options_.method);
        const auto& tags = planner_.tags(record.problem);
        learned.push_back(trace_of(record.problem, attempt, tags));
        if (auto experience = experience_of(attempt, record.find(attempt.parent), tags))
            learned.push_back(std::move(*experience));
    } else if (attempt.verdict.feasible()) {  // it takes the other's place as a start point
        const auto value =
            records_.memory().values().of(original.start_point_id(), Stage::Refining, attempt.target);
        attempt.updates.push_back(
            {attempt.start_point_id(), Stage::Refining, attempt.target, value.q, 1, false});
    }
    if (options_.method.frozen) learned.clear();
    return &records_.add(std::move(attempt), std::move(learned));
}

}  // namespace evokernel
