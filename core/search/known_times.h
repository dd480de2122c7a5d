#pragma once

#include <cmath>

#include "core/domain/attempt.h"
#include "core/generate/schedule_space.h"

namespace evokernel {

/// What a problem's kernels and their parts have taken. A machine's speed drifts, so each time is worked out
/// from the comparison with the best kernel of its moment.
class KnownTimes {
public:
    explicit KnownTimes(const std::vector<const Attempt*>& history);

    /// Notes a kernel that was timed against the best, and may be the best now.
    void add(const Candidate& candidate, const Verdict& verdict, int attempt = 0);

    std::optional<double> best() const { return best_; }
    std::optional<double> of(const Attempt& attempt) const;

    /// Of a kernel that has just been timed against the best.
    std::optional<double> of(const Verdict& verdict) const;

    /// Of some parts of a schedule together, if each has been timed in some kernel.
    std::optional<double> of(ScheduleSpace& space, const Schedule& schedule,
                             const std::vector<std::string>& parts) const;

    /// The same, with each in the fastest form that any part with its key has had.
    std::optional<double> least_of(ScheduleSpace& space, const Schedule& schedule,
                                   const std::vector<std::string>& parts) const;

    /// `schedule`, with each part in that form. `borrowed` says where those came from.
    Schedule with_best_parts(ScheduleSpace& space, Schedule schedule,
                             std::vector<std::string>& borrowed) const;

    /// Of each part of that kernel, by name; none if they are not known. A part is measured with less care
    /// than the whole, so what the whole has gained is put down to the parts that are new.
    std::map<std::string, double> of_parts(const Candidate& candidate, const Verdict& verdict) const;

    /// The log speed-up under which two times are a tie, for parts that take about `microseconds`.
    double noise(double microseconds = HUGE_VAL) const;

private:
    /// One way of writing a part.
    struct Form {
        Part part;
        Schedule schedule;  ///< of a kernel that had it
        int attempt = 0;    ///< its number
        double sum = 0;
        int sightings = 0;

        double time() const { return sum / sightings; }
    };

    const Form* form_of(const Part& part, const Schedule& schedule) const;
    const Form* fastest_like(const Part& part) const;

    std::optional<double> best_;
    bool is_measured_ = false;
    std::map<int, double> attempts_;     ///< by number
    std::map<std::string, Form> forms_;  ///< by signature, which starts with the key
};

/// The share of a kernel's time that these of its parts took, if that is known.
std::optional<double> share_of(const std::vector<std::string>& parts, const Candidate& candidate,
                               const Verdict& verdict);

/// The names of all of a schedule's parts.
std::vector<std::string> all_parts(ScheduleSpace& space, const Schedule& schedule);

}  // namespace evokernel
