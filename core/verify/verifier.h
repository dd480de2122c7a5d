#pragma once

#include <functional>

#include "core/backend/toolchain.h"
#include "core/task/oracle.h"
#include "core/verify/kernel.h"

namespace evokernel {

/// The best kernel so far, which a candidate is timed against.
struct Rival {
    Source source;
    Latency latency;
    bool is_yardstick = false;  ///< the ratio is wanted, not a winner
};

/// What `OtherBaseline::hash` holds.
std::string baseline_hash(const TaskSource& baseline);

/// The three gates, then the latency.
class Verifier {
public:
    /// Told what is being done, in a word or two.
    using Progress = std::function<void(std::string_view)>;

    Verifier(const Sandbox& sandbox, Oracle& oracle, const std::stop_token& stop);

    /// Whatever the candidate does, the result is a verdict. Only the environment makes this throw.
    /// `output` takes what it prints in its first call.
    Verdict verify(
        const Problem& problem, const Source& source, const CheckSettings& settings,
        const std::optional<Rival>& rival, const Progress& progress = [](auto) {},
        std::string* output = nullptr);

    /// Only the anti-hacking and compile gates. For an operator project, `problem` needs no more than its
    /// target.
    Verdict build(const Problem& problem, const Source& source) const;

    /// The first two gates, and then an emulator's latency from a sample of the blocks, on zeros. That finds
    /// most faults other than a wrong result, at sizes that are too large to run. With no `limit`, nothing is
    /// run.
    Verdict sample(const Problem& problem, const Source& source, const CheckSettings& settings,
                   Seconds limit = kSampleLimit);

    /// Times a feasible kernel, bare and as its exported module, side by side with PyTorch eager, with
    /// torch.compile if `compile`, and with `others`, each of which defines a `ModelNew` and is named by its
    /// file's path.
    Baseline compare_with_pytorch(const Problem& problem, const Source& source, const CheckSettings& settings,
                                  bool compile, const std::vector<TaskSource>& others = {});

    const Toolchain& toolchain() const { return toolchain_; }

private:
    /// For each of the listed sizes.
    std::vector<Trials> listed_trials(const Problem& problem, const CheckSettings& settings);

    /// On trials, and at sizes, that nobody has seen. Gives their number.
    std::size_t confirm(const Problem& problem, Kernel& kernel);

    const Sandbox& sandbox_;
    Oracle& oracle_;
    std::stop_token stop_;
    Toolchain toolchain_;
};

}  // namespace evokernel
