#include "core/records/problem_record.h"

namespace evokernel {

const Attempt* ProblemRecord::find(std::string_view commit) const {
    const auto found = std::ranges::find(attempts, commit, &Attempt::commit);
    return found == attempts.end() ? nullptr : &*found;
}

std::vector<const Attempt*> ProblemRecord::under(const CheckSettings& check) const {
    std::vector<const Attempt*> checked;
    for (const auto& attempt : attempts) {
        if (attempt.verdict.settings == check) checked.push_back(&attempt);
    }
    return checked;
}

std::vector<const Attempt*> ProblemRecord::feasible(const CheckSettings& check) const {
    std::vector<const Attempt*> passed;
    for (const auto* attempt : under(check)) {
        const auto earlier = attempt->retimes == 0
                                 ? passed.end()
                                 : std::ranges::find(passed, attempt->retimes, &Attempt::number);
        if (earlier == passed.end()) {
            if (attempt->verdict.feasible() && attempt->repeats == 0) passed.push_back(attempt);
        } else if (attempt->verdict.feasible()) {
            *earlier = attempt;
        } else {
            passed.erase(earlier);
        }
    }
    return passed;
}

const Attempt* ProblemRecord::best(const CheckSettings& check) const {
    const Attempt* best = nullptr;
    for (const auto* attempt : under(check)) {
        if (attempt->verdict.is_new_best()) best = attempt;
    }
    return best;
}

int ProblemRecord::generated(const CheckSettings& check) const {
    return static_cast<int>(std::ranges::count_if(
        under(check), [](const Attempt* attempt) { return !attempt->by_hand() && attempt->retimes == 0; }));
}

int ProblemRecord::stalled(const CheckSettings& check) const {
    int since_best = 0;
    for (const auto* attempt : under(check)) {
        if (attempt->verdict.is_new_best())
            since_best = 0;
        else if (attempt->retimes == 0)
            ++since_best;
    }
    return since_best;
}

}  // namespace evokernel
