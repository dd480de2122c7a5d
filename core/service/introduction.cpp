#include "core/service/introduction.h"

#include "core/service/saved_wishes.h"

namespace evokernel {
namespace {

constexpr std::size_t kRowsInABatch = 2000;

void tell_memory(const Records& records, const EventSink& tell, const std::stop_token& stop) {
    events::MemoryChanged batch{.is_news = false};
    for (const auto& item : records.memory().items()) {
        if (stop.stop_requested()) return;
        for (const auto& target : item.targets) batch.rows.push_back(records.memory_row(item, target));
        if (batch.rows.size() >= kRowsInABatch) tell(std::exchange(batch, {.is_news = false}));
    }
    tell(std::move(batch));
}

}  // namespace

void introduce(const Records& records, bool is_read_only, const EventSink& tell,
               const std::stop_token& stop) {
    const auto& folder = records.workspace().folder();
    for (const auto& [problem, wishes] : load_wishes(folder, tell)) tell(events::Wished{problem, wishes});
    tell(events::Opened{folder, {records.outlines().begin(), records.outlines().end()}, is_read_only});
    tell_memory(records, tell, stop);
}

Acquaintance::Acquaintance(const Records& records) {
    for (const auto& record : records.outlines()) attempts_[record.problem.id] = record.attempts.size();
    for (const auto& item : records.memory().items()) items_.push_back(item.id);
}

void Acquaintance::catch_up(const Records& records, const EventSink& tell,
                            const std::stop_token& stop) const {
    for (const auto& record : records.outlines()) {
        const auto known = attempts_.find(record.problem.id);
        if (known == attempts_.end()) {
            tell(events::ProblemAdded{record});
            continue;
        }
        for (auto place = known->second; place < record.attempts.size(); ++place)
            tell(events::AttemptRecorded{records.workspace().attempt(record.attempts[place].commit)});
    }
    events::MemoryChanged gone{.is_news = false};
    std::ranges::copy_if(items_, std::back_inserter(gone.removed),
                         [&](const std::string& item) { return !records.memory().contains(item); });
    if (!gone.removed.empty()) tell(std::move(gone));
    tell_memory(records, tell, stop);
}

}  // namespace evokernel
