#include "core/search/search.h"

#include "core/domain/authorship.h"
#include "core/generate/changes.h"
#include "core/generate/confinement.h"
#include "core/generate/lessons.h"
#include "core/generate/review.h"
#include "core/generate/task_words.h"
#include "core/search/carry_over.h"
#include "core/search/distilling.h"
#include "core/verify/timing.h"

namespace evokernel {
namespace {

/// A repeated verdict may have them already.
void add_warnings(const std::vector<std::string>& notes, Verdict& verdict) {
    for (const auto& note : notes) {
        if (std::ranges::count(verdict.warnings, note) == 0) verdict.warnings.push_back(note);
    }
}

}  // namespace

Async<Search::Result> Search::attempt(Turn& turn) {
    // Retrieve, from memory as it stood at the round's start, and generate.
    if (!turn.plan) {
        auto plan = plan_in_turn(turn);
        if (!plan) co_return tl::unexpected<std::string>(plan.error());
        turn.plan = *std::move(plan);
    }
    co_await turn.answer();

    // Verify: the gates and the latency. Then audit it, and sum up the experience.
    auto verified = co_await verify(turn);
    co_await review(verified, turn);

    // The rest is in the round's order, so that overlapping work does not change the outcome.
    co_await turn.earlier_turns();
    co_await catch_up(verified, turn);  // verifies it again if a hand edit has become the best

    // Reward, update and store.
    auto& attempt = verified.attempt;
    add_warnings(verified.notes, attempt.verdict);
    attempt.reward = rule_->reward(attempt);
    attempt.updates = rule_->updates(attempt);
    co_return &store(std::move(attempt), std::move(verified.experience));
}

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

/// The draft that an attempt repairs, or its start point.
std::optional<Attempt> predecessor(const Attempt& attempt, const ProblemRecord& record,
                                   const SearchOptions& options) {
    const auto history = record.under(options.check);
    const bool is_repair = attempt.dialogue && attempt.parent.empty() && !history.empty() &&
                           options.method.strategy != Strategy::PassAtK;
    const auto* found = is_repair ? history.back() : record.find(attempt.parent);
    return found == nullptr ? std::nullopt : std::optional(*found);
}

}  // namespace

Async<Search::Verified> Search::verify(Turn& turn) {
    const auto& record = records_.problem(turn.place.problem);
    const auto* best = record.best(options_.check);
    auto& plan = *turn.plan;

    Verified verified{
        std::move(plan.attempt), best == nullptr ? "" : best->commit, {}, std::move(plan.notes)};
    auto& attempt = verified.attempt;
    attempt.problem = record.problem.id;
    attempt.task = record.problem.task.name;
    attempt.target = record.problem.target;
    attempt.number = static_cast<int>(record.attempts.size()) + 1;
    // What was asked for as a draft is rewarded as one, even if another kernel has passed meanwhile.
    attempt.stage =
        best == nullptr || (plan.generator && attempt.parent.empty()) ? Stage::Drafting : Stage::Refining;
    const auto* earlier = earlier_with(attempt.candidate.source, record.under(options_.check));
    const auto wishes = options_.wishes_for(attempt.problem);
    if (const auto* frozen = broken_by(attempt.candidate, wishes);
        frozen != nullptr && plan.question && plan.complaint.empty() &&
        attempt.intervention(Intervention::Kind::Frozen) != nullptr)
        plan.complaint = fmt::format("It changes `{}`, which is frozen.", frozen->name);
    if (!plan.complaint.empty()) {
        attempt.verdict.settings = options_.check;
        attempt.verdict.compile = {GateStatus::Failed, plan.complaint};
    } else if (earlier != nullptr && !attempt.by_hand()) {
        attempt.repeats = earlier->number;
        attempt.verdict = repeated(earlier->verdict, best);
    } else {
        const auto to_beat = rival(record);
        attempt.verdict = co_await turn.verify(record.problem, attempt.candidate.source, to_beat);
    }
    co_return std::move(verified);
}

Async<> Search::review(Verified& verified, Turn& turn) {
    const auto& record = records_.problem(turn.place.problem);
    // It works on copies, so that all else can go on meanwhile.
    const Review work = [&verified, roles = roles_, problem = record.problem, words = tags(record.problem.id),
                         before = predecessor(verified.attempt, record, options_)](
                            const ChatObserver& observer, const std::stop_token& stop) {
        auto& [attempt, rival, experience, notes] = verified;
        // Only a pass can be false, and the built-in generator has no way to cheat.
        if (roles.auditor && attempt.verdict.feasible() && attempt.repeats == 0 &&
            !is_all_generated(attempt.candidate))
            audit({*roles.auditor, observer, stop}, problem, attempt);
        experience = experience_of(attempt, before ? &*before : nullptr, words);
        if (roles.summariser && experience)
            summarise({*roles.summariser, observer, stop}, problem, attempt, *experience);
    };
    co_await turn.review(work, roles_.has_reviewer());
}

/// A hand edit may have been stored while this attempt waited, and may be the kernel to beat now.
Async<> Search::catch_up(Verified& verified, Turn& turn) {
    auto& attempt = verified.attempt;
    const auto& record = records_.problem(attempt.problem);
    const auto* best = record.best(options_.check);
    while (attempt.verdict.feasible() && best != nullptr && best->commit != verified.rival) {
        verified.rival = best->commit;
        const auto audit = attempt.verdict.audit;
        const auto to_beat = rival(record);
        attempt.verdict = co_await turn.verify(record.problem, attempt.candidate.source, to_beat);
        attempt.verdict.audit = audit;
        best = records_.problem(attempt.problem).best(options_.check);
    }
    const auto number = static_cast<int>(record.attempts.size()) + 1;
    if (std::exchange(attempt.number, number) != number) verified.experience.reset();
}

const Attempt& Search::store(Attempt attempt, std::optional<MemoryItem> experience) {
    std::vector learned{trace_of(records_.problem(attempt.problem).problem, attempt, tags(attempt.problem))};
    if (const auto* first =
            is_carried_over(attempt) ? records_.memory().find(attempt.retrieval.pool.front().item) : nullptr)
        learned.front().author = first->author;
    if (experience) learned.push_back(*std::move(experience));
    if (options_.method.frozen) learned.clear();
    const auto& stored = records_.add(std::move(attempt), std::move(learned));
    for (const auto& item : due_to_retire(records_.memory(), stored)) records_.steer(item, Steering::Retired);
    return stored;
}

MemoryChange Search::distil(const ProblemRecord& record, const Verify& verify) {
    const auto& method = options_.method;
    auto* space =
        method.works_by_parts() && method.distil && !method.frozen ? spaces_.find(record.problem) : nullptr;
    if (space == nullptr) return {};
    auto change = distilled(records_, record, options_.check, *space, verify, tags(record.problem.id));
    records_.store(change);
    return change;
}

tl::expected<Plan, std::string> Search::plan_by(const Roles& roles, const Place& place,
                                                const Planner::Wishes& wishes) {
    const auto& problem = records_.outline(place.problem).problem;
    Planner planner(records_, roles, options_,
                    {tags(place.problem), whole_situation(spaces_.find(problem), problem)}, place, wishes);
    while (planner.choose_start()) {
        if (auto plan = planner.generate(planner.retrieve())) return *std::move(plan);
    }
    return tl::unexpected<std::string>(planner.refusal());
}

/// The compiler costs no tokens, so it drafts and tunes while it is likely to gain, within half of the
/// budget. The model gets the rest, and drafts too where the compiler cannot.
tl::expected<Plan, std::string> Search::plan_in_turn(const Turn& turn) {
    // A kernel that is known to be the best for the same work comes before any new one.
    if (turn.start.empty() && !options_.wishes_for(turn.place.problem).confines()) {
        if (auto carried = carried_over(records_, options_, turn.place)) return *std::move(carried);
    }
    const Planner::Wishes wishes{turn.start, turn.is_asked_for};
    if (!roles_.tunes_first() || !options_.method.works_by_parts())
        return plan_by(roles_, turn.place, wishes);
    const auto& record = records_.problem(turn.place.problem);
    const auto history = record.under(options_.check);
    const auto tuned = std::ranges::count_if(history, [](const Attempt* attempt) {
        return only_changes_steps(*attempt) && attempt->retimes == 0;
    });
    // The user's own source goes back to them as a patch, so the model is to stay with it.
    const auto* own = latest_import(history);
    const bool may_tune = 2 * tuned < options_.budget_for(turn.place.problem) && !turn.is_asked_for &&
                          turn.start.empty() && (own == nullptr || own->candidate.schedule);
    if (may_tune || record.best(options_.check) == nullptr) {
        if (auto plan = plan_by({roles_.drafter, roles_.drafter}, turn.place, wishes)) return plan;
    }
    return plan_by({roles_.refiner, roles_.refiner}, turn.place, wishes);
}

tl::expected<Plan, std::string> Search::plan(const Place& place) {
    return plan_by(roles_, place, {.is_asked_for = true});
}

tl::expected<Plan, std::string> Search::plan_part(const Place& place,
                                                  const std::shared_ptr<Generator>& writer,
                                                  const std::string& start, const std::string& part) {
    return plan_by({writer, writer}, place, {start, true, part});
}

const std::vector<std::string>& Search::tags(const std::string& problem) {
    if (!tags_.contains(problem)) tags_[problem] = tags_of(records_.outline(problem).problem);
    return tags_.at(problem);
}

Search::Search(Records& records, Roles roles, SearchOptions options)
    : records_(records), options_(std::move(options)) {
    reconfigure(std::move(roles), Method(options_.method));
}

void Search::reconfigure(Roles roles, const Method& method) {
    if (method.strategy == Strategy::PassAtK && roles.drafter->model() == nullptr)
        throw InputError("pass-at-k needs a language model: the built-in generator has only one draft");
    roles_ = std::move(roles);
    options_.method = method;
    rule_ = method.strategy == Strategy::Paper ? paper_rule(method, records_)
                                               : change_rule(method, records_, spaces_);
}

}  // namespace evokernel
