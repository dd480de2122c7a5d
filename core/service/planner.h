#pragma once

#include "core/memory/retrieval.h"
#include "core/service/crew.h"
#include "core/service/records.h"

namespace evokernel {

struct SearchOptions {
    Method method;
    CheckSettings check;
    std::uint64_t seed = 0;
};

/// An attempt that has yet to be verified. With a question, it has yet to be written too.
struct Plan {
    Attempt attempt;
    std::optional<Question> question;
    Generator* generator = nullptr;
    std::string complaint;  ///< why the reply to the question held no kernel
};

/// The first half of an attempt in docs/memory.md: chooses a start point, retrieves a context and hands it to
/// the generator. It changes nothing.
class Planner {
public:
    Planner(const Records& records, const Crew& crew, const SearchOptions& options)
        : records_(records), crew_(crew), options_(options) {}

    /// Fails, with the reason, if the generator has nothing left. A refinement starts from the commit
    /// `start`, if one is given and the generator can use it.
    tl::expected<Plan, std::string> plan(const ProblemRecord& record, const Memory::Moment& moment,
                                         const std::string& start = "");

    /// `original` again, from the same start point, history, items and seed, but without `item`. It is an
    /// experiment, so nothing in it earns credit. Throws InputError if it cannot be made.
    Plan plan_without(const ProblemRecord& record, const Attempt& original, const std::string& item) const;

    const std::vector<std::string>& tags(const Problem& problem);

private:
    Policy policy_for(const ProblemRecord& record) const;
    Retrieval retrieve_for(const ProblemRecord& record, const Context& context, Generator& generator,
                           const Memory::Moment& moment, Random& random);
    std::vector<const MemoryItem*> chosen_items(const Retrieval& retrieval) const;
    tl::expected<Plan, std::string> plan_from(const ProblemRecord& record, const Attempt* start,
                                              const Memory::Moment& moment, Random& random);
    tl::expected<Plan, std::string> plan_refinement(const ProblemRecord& record, const Memory::Moment& moment,
                                                    const Attempt* wanted, Random& random);

    const Records& records_;
    const Crew& crew_;
    const SearchOptions& options_;
    std::map<std::string, std::vector<std::string>> tags_;
};

}  // namespace evokernel
