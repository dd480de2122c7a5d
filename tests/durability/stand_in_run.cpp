#include "tests/durability/stand_in_run.h"

#include <gtest/gtest.h>

#include "core/base/process.h"
#include "core/verify/timing.h"

namespace evokernel::testing {

Verdict stand_in_verdict(const Problem&, const Source& candidate, const std::optional<Rival>& rival) {
    const auto& source = candidate.text();
    Verdict verdict{.anti_hack = {GateStatus::Passed}, .compile = {GateStatus::Passed}};
    verdict.correctness =
        source.starts_with("wrong") ? Gate{GateStatus::Failed, "it is wrong"} : Gate{GateStatus::Passed};
    if (!verdict.feasible()) return verdict;
    verdict.latency = Latency{.microseconds = std::stod(source), .kind = LatencyKind::Modelled};
    if (rival) verdict.comparison = compare_latencies(*verdict.latency, rival->latency);
    return verdict;
}

struct StandInRun::Writer : Generator {
    std::string name() const override { return "stand-in"; }
    std::vector<Quota> quotas(Stage, std::size_t) const override { return {{{ItemKind::Practice}, 2}}; }
    std::optional<std::string> objection(const Context&, const MemoryItem&) override { return std::nullopt; }

    tl::expected<Proposal, std::string> generate(const Context& context) override {
        const auto drawn = context.seed % 4 == 0 ? "wrong" : std::to_string(10 + context.seed % 90);
        Proposal proposal{
            {Source::from_text(source.empty() ? fmt::format("{} // {}", drawn, context.history.size())
                                              : source),
             "a change"}};
        for (const auto* item : context.items) proposal.used[item->id] = "read";
        return proposal;
    }

    std::string source;
};

StandInRun::StandInRun(const fs::path& folder)
    : records(folder, Workspace::Access::Write),
      writer_(std::make_shared<Writer>()),
      search_(records, {writer_, writer_}, {}) {}

const Attempt& StandInRun::attempt(const std::string& source, int problems) {
    const ProblemRecord* next = nullptr;
    for (int i = 0; i < problems; ++i) {
        const auto& record = records.add(Problem{.id = std::string(16, static_cast<char>('a' + i)),
                                                 .target = "cpu",
                                                 .task = {fmt::format("task{}", i), fmt::format("# {}", i)}});
        if (next == nullptr || record.attempts.size() < next->attempts.size()) next = &record;
    }
    writer_->source = source;
    Turn turn({next->problem.id, records.memory().now()}, stand_in_verdict);
    return *search_.attempt(turn).get().value();
}

std::string digest_of(const Records& records) {
    std::string digest;
    const auto& memory = records.memory();
    for (const auto* attempt : records.attempts()) {
        digest += fmt::format("{} #{}: {}, {}, reward {}, as a start {}\n", attempt->task, attempt->number,
                              attempt->candidate.source.text(), name_of(attempt->verdict.outcome()),
                              attempt->reward.value_or(Reward{}).normalised,
                              memory.values().of(attempt->start_point_id(), Stage::Refining, "cpu").q);
    }
    for (const auto& item : memory.items()) {
        const auto row = records.memory_row(*memory.find(item.id), "cpu");
        if (row.visits() == 0 && item.is_seed()) continue;
        digest += fmt::format("{}: {}, {}, {}, {} {} {}\n", item.id, item.title, name_of(item.steering),
                              item.code, row.drafting.q, row.refining.q, row.visits());
    }
    return digest + fmt::format("{} merges\n", memory.merges().size());
}

std::string git(const fs::path& folder, std::vector<std::string> words) {
    words.insert(words.begin(), paths::find_on_path("git").value());
    Process process({.arguments = words, .directory = folder / "history.git"}, {});
    EXPECT_EQ(process.wait(Seconds(120)), 0) << process.output();
    return process.output();
}

}  // namespace evokernel::testing
