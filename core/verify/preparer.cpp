#include "core/verify/preparer.h"

#include "core/backend/symbols.h"
#include "core/base/machine.h"

namespace evokernel {
namespace {

constexpr std::int64_t kMemoryPerKeptByte = 32;
/// The timed trials and their warm-up have this many sets of weights between them.
constexpr std::size_t kLeastKept = 4;

std::vector<std::size_t> fingerprints(const std::vector<Bytes>& tensors) {
    std::vector<std::size_t> hashes;
    hashes.reserve(tensors.size());
    for (const auto bytes : tensors)
        hashes.push_back(
            std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
    return hashes;
}

}  // namespace

bool prepares_weights(const Problem& problem, const fs::path& library) {
    if (!problem.eval) return false;
    const auto exported = Symbols::of(library).exported;
    return std::ranges::count(exported, "prepared_bytes") > 0 && std::ranges::count(exported, "prepare") > 0;
}

Problem for_preparing(Problem problem) {
    for (const auto& output : problem.outputs) {
        if (const auto input = problem.input_under(output))
            problem.inputs[*input].role = TensorRole::Argument;
    }
    problem.outputs.clear();
    problem.varying.clear();
    return problem;
}

Preparer::Preparer(Verification& verification, fs::path library, std::function<Job(Job)> amend)
    : verification_(verification),
      library_(std::move(library)),
      amend_(std::move(amend)),
      record_(verification.prepared[library_]),
      problem_(std::make_shared<Problem>(for_preparing(verification.problem))) {
    if (record_.kept.empty()) explaining([&] { record_.bytes = process().workspace_bytes(); });
}

KernelProcess& Preparer::process() {
    if (process_) return *process_;
    own_.emplace(Verification{verification_.sandbox, verification_.stop, *problem_});
    return process_.emplace(*own_, library_, amend_, KernelProcess::Purpose::Preparing);
}

void Preparer::explaining(const std::function<void()>& work) {
    const auto pass_on_findings = [&] {
        if (own_)
            std::ranges::move(std::exchange(own_->findings, {}), std::back_inserter(verification_.findings));
    };
    try {
        work();
        pass_on_findings();
    } catch (Rejection& rejection) {
        pass_on_findings();
        // Assigned in place, so that it stays the kind of rejection that it is.
        rejection = Rejection(
            "{}\nThis was in `prepare`, which may read only `prepared` and the weights that the "
            "task does not change.",
            rejection.what());
        throw;
    }
}

std::vector<std::byte> Preparer::prepare(const Trial& weights) {
    explaining([&] {
        auto& runner = process();
        if (runner.workspace_bytes() != record_.bytes)
            throw Rejection("run-time failure: `prepared_bytes` does not always give the same number.");
        record_.microseconds = std::min(record_.microseconds, runner.call(weights).microseconds);
        if (const auto fault = own_->arena.workspace_overrun("`prepared`"))
            throw Rejection("run-time failure: {}", *fault);
    });
    const auto prepared = own_->arena.workspace();
    return {prepared.begin(), prepared.end()};
}

Bytes Preparer::prepared_for(const Trial& trial, const std::function<void()>& before_running) {
    Trial weights{.inputs = trial.inputs, .call = problem_};
    for (std::size_t i = 0; i < weights.inputs.size(); ++i) {
        if (problem_->inputs[i].role != TensorRole::Weight) weights.inputs[i] = {};
    }
    auto key = fingerprints(weights.inputs);
    auto& kept = record_.kept;
    if (const auto known = std::ranges::find(kept, key, &PreparedWeights::Kept::weights); known != kept.end())
        return known->prepared;
    before_running();
    const auto room = static_cast<std::size_t>(this_machine().memory_bytes / kMemoryPerKeptByte);
    if (kept.size() >= kLeastKept && kept.size() * record_.bytes > room) kept.pop_front();
    kept.push_back({std::move(key), prepare(weights)});
    return kept.back().prepared;
}

std::optional<Preparation> preparation_of(const Verification& verification, const fs::path& library) {
    const auto record = verification.prepared.find(library);
    if (record == verification.prepared.end() || record->second.kept.empty()) return std::nullopt;
    return Preparation{record->second.microseconds, static_cast<std::int64_t>(record->second.bytes)};
}

}  // namespace evokernel
