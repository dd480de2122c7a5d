#pragma once

#include <deque>

#include "core/generate/answer.h"
#include "core/records/records.h"
#include "core/search/plan.h"

namespace evokernel {

/// A plan's question on its way to an answer: the kernels that were tried for it, and what was said.
class Answering {
public:
    Answering(const Records& records, const CheckSettings& check, std::string problem, Plan& plan);

    const Problem& problem() const { return records_.outline(problem_).problem; }
    Dialogue& dialogue() { return dialogue_; }
    const Dialogue& dialogue() const { return dialogue_; }

    /// The tries and then the attempts, each newest first, and then the kernels that memory showed. They last
    /// until the records change.
    std::vector<NamedKernel> kernels() const;

    ModelAnswer read(std::string_view reply) const;

    /// The commit of the attempt that an answer builds on.
    std::string parent_of(const ModelAnswer& answer) const;

    /// Gives its name. One that passed also has a file in the workspace until `forget_tries`, so that a run
    /// which is stopped loses none.
    std::string keep_try(const ModelAnswer& answer, Verdict verdict);

    /// For when the attempt is on record.
    void forget_tries();

    /// The name of the fastest that passed; empty if none has.
    std::string best_try() const;

    /// An item that the model has read can earn credit, as one in the prompt can.
    void note_reading(const MemoryItem& item);

    /// Gives the plan its candidate and its dialogue. Throws CallFailure for a reply that is empty or cut
    /// off, which is no attempt.
    void hand_in(const ChatReply& reply);

private:
    void make_editable(const MemoryItem& item);

    const Records& records_;
    CheckSettings check_;
    std::string problem_;
    Plan& plan_;
    Dialogue dialogue_;
    std::deque<Attempt> tries_;
    std::vector<fs::path> try_files_;
    std::map<std::string, Attempt> from_memory_;  ///< by item
};

}  // namespace evokernel
