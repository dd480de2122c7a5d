#include "core/records/attempt_store.h"

#include "core/workspace/outline.h"

namespace evokernel {
namespace {

/// With its retrieval and its dialogue, an attempt takes tens of kilobytes.
constexpr std::size_t kMostWhole = 1000;

}  // namespace

void AttemptStore::open(std::vector<Problem> problems, std::int64_t attempts) {
    count_ = attempts;
    for (auto& problem : problems) add(std::move(problem));
}

std::size_t AttemptStore::position_of(std::string_view problem) const {
    const auto found = positions_.find(std::string(problem));
    if (found == positions_.end())
        throw InputError("{} has no problem {}", workspace_.folder().string(), problem);
    return found->second;
}

ProblemRecord& AttemptStore::record(std::string_view problem, Detail detail) {
    const auto position = position_of(problem);
    auto& record = records_[position];
    if (details_[position] < detail) {
        std::vector<Attempt> read;
        const auto keep = [&](Attempt attempt) { read.push_back(std::move(attempt)); };
        detail == Detail::Whole ? workspace_.read_attempts(record.problem.id, keep, count_)
                                : workspace_.read_outlines(record.problem.id, keep, count_);
        record.attempts.resize(read.size());
        std::ranges::move(read, record.attempts.begin());
        details_[position] = detail;
    }
    if (detail == Detail::Whole && (whole_.empty() || whole_.back() != position)) {
        std::erase(whole_, position);
        whole_.push_back(position);
    }
    return record;
}

void AttemptStore::list_all() {
    if (order_) return;
    std::vector<std::pair<std::size_t, std::size_t>> order;
    std::vector<std::size_t> counts(records_.size());
    const auto list = [&](Attempt outline) {
        const auto position = position_of(outline.problem);
        auto& attempts = records_[position].attempts;
        if (counts[position] == attempts.size()) attempts.push_back(std::move(outline));
        order.emplace_back(position, counts[position]++);
    };
    workspace_.read_outlines("", list, count_);
    for (auto& detail : details_) detail = std::max(detail, Detail::Outline);
    order_ = std::move(order);
}

const std::deque<ProblemRecord>& AttemptStore::records(Detail detail) {
    if (detail == Detail::Outline) list_all();
    for (const auto& each : records_) record(each.problem.id, detail);
    return records_;
}

std::vector<const Attempt*> AttemptStore::attempts(Detail detail) {
    records(detail);
    list_all();
    std::vector<const Attempt*> all;
    all.reserve(order_->size());
    for (const auto& [problem, place] : *order_) all.push_back(&records_[problem].attempts[place]);
    return all;
}

void AttemptStore::add(Problem problem) {
    positions_.emplace(problem.id, records_.size());
    records_.push_back({std::move(problem)});
    details_.push_back(Detail::None);
}

const Attempt& AttemptStore::add(Attempt attempt) {
    auto& attempts = record(attempt.problem, Detail::Whole).attempts;
    ++count_;
    if (order_) order_->emplace_back(position_of(attempt.problem), attempts.size());
    return attempts.emplace_back(std::move(attempt));
}

void AttemptStore::lighten() {
    std::size_t count = 0;
    for (const auto position : whole_) count += records_[position].attempts.size();
    for (; count > kMostWhole && whole_.size() > 1; whole_.pop_front()) {
        auto& attempts = records_[whole_.front()].attempts;
        for (auto& attempt : attempts) {
            // Assigning over a string may keep its buffer.
            auto outline = outline_of(attempt);
            std::swap(attempt, outline);
        }
        count -= attempts.size();
        details_[whole_.front()] = Detail::Outline;
    }
}

}  // namespace evokernel
