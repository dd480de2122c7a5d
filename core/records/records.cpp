#include "core/records/records.h"

#include <unordered_set>

#include "core/backend/target.h"
#include "core/base/hash.h"
#include "core/memory/seed_memory.h"
#include "core/memory/shipped.h"
#include "core/records/revocation.h"
#include "core/task/migrations.h"
#include "core/workspace/history.h"

namespace evokernel {

Records::Records(const fs::path& folder, Workspace::Access access, EmbedderObserver observer)
    : workspace_(folder, access), memory_(choose_embedder, std::move(observer)) {
    memory_.read_code_from([this](const std::string& item) { return workspace_.code_of(item); });
    auto contents = workspace_.load();
    recall(contents);
    try {
        for (auto& problem : contents.problems) cut_stored_modules(problem);
    } catch (const EnvironmentError&) {
        if (access == Workspace::Access::Write) throw;  // the records can be looked at without Python
    }
    store_.open(std::move(contents.problems), contents.attempts);
    for (const auto& baseline : contents.baselines)
        store_.record(baseline.problem, Detail::None).baseline = baseline;
    if (access == Workspace::Access::Read) return;
    for (const auto& revocation : workspace_.unfinished_revocations()) revoke(revocation);
}

void Records::recall(Contents& contents) {
    recall(std::move(contents.memory));
    reward_scales_.clear();
    for (const auto& [target, rewards] : contents.refining_rewards) {
        for (const double raw : rewards) reward_scales_[target].observe(raw);
    }
}

void Records::recall(StoredMemory stored) {
    const bool is_taught = workspace_.settings().method.shipped;
    memory_.clear(is_taught ? shipped_updates : Values::Earlier());
    for (auto& item : read_seed_memory()) memory_.add(std::move(item));
    for (auto& item : is_taught ? shipped_recipes() : std::vector<MemoryItem>()) {
        if (!memory_.contains(item.id)) memory_.add(std::move(item));
    }
    for (auto& item : stored.items) {
        // A stored item with a seed's name is an edit of it, unless the seed has only since come to have that
        // name.
        if (const auto* seed = memory_.find(item.id); seed == nullptr)
            memory_.add(std::move(item), Memory::Kept::Stored);
        else if (seed->origin == item.origin)
            memory_.replace(std::move(item));
    }
    remember({.merged = std::move(stored.merges), .updates = std::move(stored.updates)});
    for (const auto& [item, rule] : stored.steering) memory_.steer(item, rule);
}

void Records::remember(MemoryChange change) {
    for (auto& item : change.added) memory_.add(std::move(item), Memory::Kept::Stored);
    for (const auto& [into, item] : change.merged) memory_.merge(into, item);
    for (const auto& line : change.updates) memory_.apply(line.update);
}

RewardScale Records::reward_scale(const std::string& target) const {
    return reward_scales_.contains(target) ? reward_scales_.at(target) : RewardScale{};
}

MemoryRow Records::memory_row(const MemoryItem& item, const std::string& target) const {
    const auto& values = memory_.values();
    return {item, target, values.of(item.id, Stage::Drafting, target),
            values.of(item.id, Stage::Refining, target)};
}

const Attempt& Records::attempt(std::string_view prefix) const {
    const auto stored = workspace_.attempt(prefix);
    const auto* found = problem(stored.problem).find(stored.commit);
    if (found == nullptr)
        throw InputError("attempt {} was recorded only just now; ask again", stored.short_commit());
    return *found;
}

const ProblemRecord& Records::add(const Problem& problem) {
    if (!store_.contains(problem.id)) {
        for (const auto& stored : store_.records(Detail::None)) {
            if (!resumes(problem, stored.problem)) continue;
            auto resumed = problem;
            resumed.id = stored.problem.id;
            return add(resumed);
        }
        workspace_.add(problem);
        store_.add(problem);
    }
    store_.record(problem.id, Detail::None).problem.task.needs = problem.task.needs;
    // The hardware is that of the host that it is on now.
    store_.record(problem.id, Detail::None).problem.hardware = problem.hardware;
    const auto& record = this->problem(problem.id);
    store_.lighten();
    return record;
}

const Attempt& Records::add(Attempt attempt, std::vector<MemoryItem> learned) {
    MemoryChange change;
    for (auto& item : learned) {
        if (item.targets.empty()) item.targets = {attempt.target};
        if (item.task.empty()) item.task = attempt.task;
        if (item.author.empty() && attempt.by_hand()) item.author = git_user_name().value_or("");
        if (item.author.empty()) item.author = attempt.author.name;
        if (item.id.empty()) {
            item.id = fmt::format("{}/{}/{}-{}", name_of(item.kind), attempt.problem.substr(0, 12),
                                  attempt.number, change.added.size());
        }
        if (const auto* older = memory_.near_duplicate(item)) item.id = older->id;
        if (!memory_.contains(item.id) && std::ranges::count(change.added, item.id, &MemoryItem::id) == 0)
            change.added.push_back(std::move(item));
        else
            change.merged.push_back({item.id, std::move(item)});
    }
    workspace_.record(problem(attempt.problem).problem, find_target(attempt.target).candidate_file(), attempt,
                      change);
    memory_.lighten();
    remember(std::move(change));
    if (sets_reward_scale(attempt)) reward_scales_[attempt.target].observe(attempt.reward->raw);
    store_.lighten();
    return store_.add(std::move(attempt));
}

std::vector<std::string> Records::add(std::vector<MemoryItem> items) {
    MemoryChange change;
    std::vector<std::string> ids;
    ids.reserve(items.size());
    std::unordered_set<std::string> taken;
    const auto user = git_user_name().value_or("user");
    for (auto& item : items) {
        if (item.id.empty())
            item.id = "note/" + content_hash({item.title, item.text, item.code}).substr(0, 12);
        if (item.origin.empty()) item.origin = "user";
        if (item.author.empty()) item.author = item.id.starts_with("note/") ? user : "user";
        ids.push_back(item.id);
        if (!memory_.contains(item.id) && taken.insert(item.id).second)
            change.added.push_back(std::move(item));
        else
            change.merged.push_back({item.id, std::move(item)});
    }
    // A repeat that brings no new tag or target leaves no mark.
    std::erase_if(change.merged, [&](const Merge& merge) {
        const auto* older = memory_.find(merge.into);
        return older != nullptr && !widens(merge.item, *older);
    });
    store(std::move(change));
    return ids;
}

void Records::store(MemoryChange change) {
    workspace_.store(change);
    if (change.removed.empty())
        remember(std::move(change));
    else
        recall(workspace_.load_memory());
}

void Records::edit(MemoryItem item) {
    const auto* old = memory_.find(item.id);
    if (old == nullptr) throw InputError("there is no memory item '{}'", item.id);
    item.kind = old->kind;
    item.origin = old->origin;
    item.steering = old->steering;
    item.exceptions = old->exceptions;
    item.reached = old->reached;
    item.edited = true;
    workspace_.store({.added = {item}});
    memory_.replace(std::move(item));
}

std::vector<Attempt> Records::revoke(std::string_view attempt, const std::string& reason) {
    const auto& false_pass = this->attempt(attempt);
    if (!false_pass.verdict.feasible())
        throw InputError(
            "attempt {} {}", false_pass.short_commit(),
            false_pass.revoked ? "is revoked already" : "did not pass, so there is nothing to revoke");
    return revoke({false_pass.commit, reason, static_cast<int>(problem(false_pass.problem).attempts.size())});
}

std::vector<Attempt> Records::revoke(const Revocation& revocation) {
    auto& record = store_.record(attempt(revocation.commit).problem, Detail::Whole);
    auto revised = revised_attempts(record, revocation);
    auto after = record;
    for (const auto& attempt : revised)
        *std::ranges::find(after.attempts, attempt.commit, &Attempt::commit) = attempt;
    workspace_.revoke(revocation, record.problem, revised,
                      after.best() == nullptr ? "" : after.best()->commit);
    std::ranges::move(after.attempts, record.attempts.begin());
    auto contents = workspace_.load();
    recall(contents);
    return revised;
}

void Records::add(const Baseline& baseline) {
    workspace_.save(baseline);
    store_.record(baseline.problem, Detail::None).baseline = baseline;
}

void Records::steer(const std::string& item, Steering steering, const Reach& reach) {
    const auto* found = memory_.find(item);
    if (found == nullptr) throw InputError("there is no memory item '{}'", item);
    if (!reach.is_everywhere() && found->steering == Steering::Retired)
        throw InputError("{} is retired; free it everywhere first", item);
    if (!reach.target.empty() && !found->serves(reach.target))
        throw InputError("{} is for {}, and not for {}", item, join(found->targets, " and "), reach.target);
    workspace_.steer({item, {steering, reach}});
    memory_.steer(item, {steering, reach});
}

}  // namespace evokernel
