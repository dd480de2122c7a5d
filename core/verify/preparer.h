#pragma once

#include "core/verify/kernel_process.h"

// A candidate's `prepare` runs in a process of its own, which never holds an argument or a result. So nothing
// that `run` has seen can reach it, and all that passes the other way is the bytes of `prepared`.
namespace evokernel {

/// Whether the library has `prepared_bytes` and `prepare`, and `problem` lets it use them.
bool prepares_weights(const Problem& problem, const fs::path& library);

/// `problem` as `prepare` meets it: with no outputs, and with each weight that it changes made an argument.
Problem for_preparing(Problem problem);

/// Gives one library's prepared weights. Its calls throw Rejection.
class Preparer {
public:
    /// `amend` may change how the process is started.
    Preparer(Verification& verification, fs::path library, std::function<Job(Job)> amend);

    std::size_t bytes() const { return record_.bytes; }

    /// Valid until the next call of this or of another preparer.
    Bytes prepared_for(const Trial& trial, const std::function<void()>& before_running);

    /// Ends its process, until one is wanted again.
    void rest() { process_.reset(); }

private:
    KernelProcess& process();
    std::vector<std::byte> prepare(const Trial& weights);

    /// Does `work`, and says of a failure that it was in `prepare`.
    void explaining(const std::function<void()>& work);

    Verification& verification_;
    fs::path library_;
    std::function<Job(Job)> amend_;
    PreparedWeights& record_;
    std::shared_ptr<const Problem> problem_;
    std::optional<Verification> own_;
    std::optional<KernelProcess> process_;
};

/// What the library's `prepare` has cost in this verification; nothing if it has none.
std::optional<Preparation> preparation_of(const Verification& verification, const fs::path& library);

}  // namespace evokernel
