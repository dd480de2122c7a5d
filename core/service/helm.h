#pragma once

#include <map>

#include "core/domain/attempt.h"

namespace evokernel {

/// What a person wants of one problem's next attempt.
struct Guidance {
    std::string start;        ///< the commit to refine, if they chose one
    std::string note;         ///< for the prompt
    std::size_t changes = 0;  ///< how many of the run's changes this problem has felt
};

/// Keeps a person's steering until an attempt has been recorded with it, so that a failed call or a stop
/// loses none.
class Helm {
public:
    Guidance& guidance(const std::string& problem) { return guidance_[problem]; }
    const std::map<std::string, Guidance>& guidance() const { return guidance_; }

    /// Notes a change that holds for every problem from now on.
    void change(Intervention change) { changes_.push_back(std::move(change)); }

    /// Notes in `attempt` the changes that are new to its problem, and gives all that it should obey.
    Guidance brief(const std::string& problem, Attempt& attempt);

    /// An attempt that obeyed `followed` is on record. Whatever was asked since then stays.
    void fulfil(const std::string& problem, const Guidance& followed);

    bool holds_prompts = false;

private:
    std::map<std::string, Guidance> guidance_;
    std::vector<Intervention> changes_;
};

}  // namespace evokernel
