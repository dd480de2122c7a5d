#include "core/compiler/schedule/requests.h"

#include <fnmatch.h>

#include <algorithm>

#include "core/base/mapped.h"
#include "core/base/spelling.h"

namespace evokernel::compiler {

const Step& Asked::last() const { return requests_->steps_[requests_->entries_[entries_.back()].step]; }

bool Asked::is_singled_out() const {
    return std::ranges::any_of(entries_,
                               [&](std::size_t entry) { return requests_->entries_[entry].target != "*"; });
}

bool Asked::is_named() const {
    return std::ranges::any_of(entries_,
                               [&](std::size_t entry) { return requests_->entries_[entry].target == name_; });
}

std::vector<Asked> Asked::each() const {
    return mapped(entries_, [&](std::size_t entry) {
        auto one = *this;
        one.entries_ = {entry};
        return one;
    });
}

void Asked::grant() const {
    for (const auto entry : entries_) requests_->entries_[entry].is_granted = true;
}

void Asked::grant(std::vector<std::string> arguments, std::vector<std::string> proposals) const {
    grant();
    requests_->record({last().word, {name_}, std::move(arguments), "", 0, std::move(proposals)});
}

void Asked::decline(const std::string& reason) const {
    for (const auto position : entries_) {
        auto& entry = requests_->entries_[position];
        if (entry.reason.empty())
            entry.reason = entry.target == name_ ? reason : fmt::format("for `{}`, {}", name_, reason);
    }
}

Requests::Requests(std::vector<Step> steps) : written_(steps.size()) {
    for (auto& step : steps) add(std::move(step));
}

void Requests::add(Step step) {
    for (const auto& target : step.targets) {
        by_subject_[is_pattern(target) ? step.word : step.word + " " + target].push_back(entries_.size());
        entries_.push_back({steps_.size(), target});
    }
    steps_.push_back(std::move(step));
}

void Requests::imply(std::string_view text) {
    for (auto& step : read_steps(text)) {
        step.line = 0;
        add(std::move(step));
    }
}

Asked Requests::on(std::string_view word, const std::string& name, std::string_view part) {
    Asked asked;
    asked.requests_ = this;
    asked.name_ = name;
    for (const auto& subject : {std::string(word), fmt::format("{} {}", word, name)}) {
        const auto found = by_subject_.find(subject);
        if (found == by_subject_.end()) continue;
        std::ranges::copy_if(found->second, std::back_inserter(asked.entries_), [&](std::size_t position) {
            const auto& [step, target, is_granted, reason] = entries_[position];
            if (!is_pattern(target)) return true;
            return steps_[step].reaches(part) &&
                   (target == "*" || fnmatch(target.c_str(), name.c_str(), 0) == 0);
        });
    }
    std::ranges::sort(asked.entries_, {},
                      [&](std::size_t entry) { return std::pair(entries_[entry].step < written_, entry); });
    return asked;
}

bool Requests::has(std::string_view word) const {
    const auto next = by_subject_.lower_bound(word);
    return next != by_subject_.end() && next->first.substr(0, next->first.find(' ')) == word;
}

void Requests::record(Step step) {
    // A graph may be lowered twice, but a stage may really be sliced twice alike.
    if (taken_texts_.insert(step.text()).second || step.word == "slice") taken_.push_back(std::move(step));
}

void Requests::settle(std::string_view word, const std::function<std::vector<std::string>()>& names) const {
    for (const auto& [position, target, is_granted, reason] : entries_) {
        const auto& step = steps_[position];
        if (is_granted || step.word != word || is_pattern(target)) continue;
        if (!reason.empty())
            throw Refusal(
                step, step.targets.size() > 1 ? fmt::format("for `{}`, {}", target, reason) : reason, target);
        const auto known = names();
        if (std::ranges::count(known, target) > 0)
            throw Refusal(step, fmt::format("`{}` has no such form on this target", target), target);
        if (const auto fate = fates_.find(target); fate != fates_.end())
            throw Refusal(step, fmt::format("`{}` {}", target, fate->second), target);
        throw Refusal(
            step, fmt::format("there is no `{}`. The nearest is `{}`", target, nearest_name(target, known)),
            target);
    }
}

std::vector<std::pair<Step, std::string>> Requests::idle() const {
    std::vector<std::pair<Step, std::string>> found;
    for (auto first = entries_.begin(); first != entries_.end() && first->step < written_;) {
        const auto end = first + std::ssize(steps_[first->step].targets);
        if (std::none_of(first, end, [](const Entry& entry) { return entry.is_granted; }))
            found.emplace_back(steps_[first->step],
                               first->reason.empty() ? std::string(kSuitsNoStage) : first->reason);
        first = end;
    }
    return found;
}

}  // namespace evokernel::compiler
