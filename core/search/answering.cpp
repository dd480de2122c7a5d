#include "core/search/answering.h"

#include "core/backend/target.h"
#include "core/base/hash.h"
#include "core/base/mapped.h"
#include "core/generate/remarks.h"
#include "core/search/credit.h"

namespace evokernel {

Answering::Answering(const Records& records, const CheckSettings& check, std::string problem, Plan& plan)
    : records_(records), check_(check), problem_(std::move(problem)), plan_(plan) {
    const auto& question = plan.question.value();
    dialogue_ = {
        .label = question.request.label, .prompt = question.request.opening(), .part = question.part};
    for (const auto& entry : plan.attempt.retrieval.pool) {
        const auto* item = entry.was_used() ? records.memory().find(entry.item) : nullptr;
        if (item != nullptr) make_editable(*item);
    }
}

void Answering::make_editable(const MemoryItem& item) {
    if (item.kind == ItemKind::Trace && !item.code.empty())
        from_memory_[item.id].candidate.source = Source::from_text(item.code);
}

std::vector<NamedKernel> Answering::kernels() const {
    auto kernels =
        mapped(from_memory_, [](const auto& each) { return NamedKernel{each.first, &each.second}; });
    for (const auto* attempt : records_.problem(problem_).under(check_)) {
        if (!attempt->candidate.source.empty())
            kernels.push_back({fmt::format("#{}", attempt->number), attempt});
    }
    for (const auto& tried : tries_) kernels.push_back({fmt::format("try {}", tried.number), &tried});
    std::ranges::reverse(kernels);
    return kernels;
}

ModelAnswer Answering::read(std::string_view reply) const {
    return read_answer(reply, plan_.question.value(), problem(), kernels(), plan_.attempt.author.name);
}

std::string Answering::parent_of(const ModelAnswer& answer) const {
    const auto& usual = plan_.attempt.parent;
    const auto* base = answer.base;
    if (usual.empty() || base == nullptr || base->candidate.source == plan_.question.value().base)
        return usual;
    const auto& own = !base->commit.empty() && base->verdict.feasible() ? base->commit : base->parent;
    return own.empty() ? usual : own;
}

std::string Answering::keep_try(const ModelAnswer& answer, Verdict verdict) {
    if (verdict.feasible()) {
        // The next run's question has the same label, and must not write over this.
        const auto& text = answer.candidate.source.text();
        const auto folder = records_.workspace().folder() / "tries";
        fs::create_directories(folder);
        const auto name = fmt::format("{}-{}{}", dialogue_.label, content_hash({text}).substr(0, 8),
                                      find_target(problem().target).extension);
        write_file(try_files_.emplace_back(folder / name), text);
    }
    tries_.push_back({.parent = parent_of(answer),
                      .number = static_cast<int>(tries_.size()) + 1,
                      .candidate = answer.candidate,
                      .verdict = std::move(verdict)});
    return fmt::format("try {}", tries_.size());
}

void Answering::forget_tries() {
    std::error_code ignored;
    for (const auto& file : std::exchange(try_files_, {})) fs::remove(file, ignored);
}

std::string Answering::best_try() const {
    const auto merit = [](const Attempt& tried) {
        const auto& verdict = tried.verdict;
        return !verdict.feasible()  ? 0
               : verdict.comparison ? verdict.comparison->speedup
                                    : 1 / verdict.latency.value().microseconds;
    };
    const auto best = std::ranges::max_element(tries_, {}, merit);
    return best == tries_.end() || !best->verdict.feasible() ? "" : fmt::format("try {}", best->number);
}

void Answering::note_reading(const MemoryItem& item) {
    auto& pool = plan_.attempt.retrieval.pool;
    auto entry = std::ranges::find(pool, item.id, &PoolEntry::item);
    if (entry == pool.end())
        entry = pool.insert(entry, {.item = item.id, .kind = item.kind, .title = item.title});
    if (!entry->chosen) {
        entry->admission = Admission::LookedUp;
        entry->detail = "the model asked for it";
    }
    entry->chosen = true;
    entry->use = Use::Shown;
    entry->credited = !entry->is_api();
    std::ranges::stable_partition(pool, &PoolEntry::chosen);
    make_editable(item);
}

void Answering::hand_in(const ChatReply& reply) {
    auto answer = read(reply.text);
    if (reply.truncated || answer.is_cut_off)
        throw CallFailure(CallFailure::Kind::Passing,
                          "the reply was cut off" + (reply.remedy.empty() ? "" : "; " + reply.remedy));
    if (trim(reply.text).empty()) throw CallFailure(CallFailure::Kind::Passing, "the reply was empty");

    // What it said with a try still holds, unless it has said otherwise since.
    dialogue_.reply = reply.text;
    Remarks remarks;
    auto replies = mapped(dialogue_.rounds, &Dialogue::Round::reply);
    replies.push_back(reply.text);
    for (const auto& text : replies) {
        auto later = Remarks::in(text);
        if (later.used) remarks.used = std::move(later.used);
        if (!later.lesson.empty()) remarks.lesson = std::move(later.lesson);
    }
    dialogue_.lesson = remarks.lesson;

    auto& attempt = plan_.attempt;
    if (auto parent = parent_of(answer); parent != attempt.parent) {
        for (auto& start : attempt.retrieval.start_points) start.credited = false;
        attempt.parent = std::move(parent);
    }
    attempt.candidate = std::move(answer.candidate);
    attempt.dialogue = dialogue_;
    attempt.usage = reply.usage;
    plan_.complaint = std::move(answer.complaint);
    plan_.notes = std::move(answer.notes);
    if (plan_.question.value().asks_what_helped) {
        const auto* parent = records_.problem(problem_).find(attempt.parent);
        credit_by_use(attempt, remarks.used, parent == nullptr ? Candidate() : parent->candidate,
                      records_.memory());
    }
}

}  // namespace evokernel
