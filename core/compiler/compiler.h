#pragma once

#include <memory>

#include "core/compiler/ir/unsupported.h"
#include "core/domain/candidate.h"
#include "core/domain/hardware.h"
#include "core/domain/problem.h"
#include "core/domain/situation.h"

namespace evokernel::compiler {

struct Dialect;

constexpr std::string_view kRoughTime = "rough time";

/// What a part is made of.
struct Makeup {
    std::vector<std::size_t> operators;  ///< their positions, in order

    /// Its launches, arithmetic, traffic and so on, which add up over parts. A body has none.
    std::map<std::string, double> amounts;
    std::map<std::string, double> rough_times;  ///< by nest
};

/// What any kernel must do for some operators.
struct Work {
    double bytes = 0;  ///< that pass between them and the rest
    double product_flops = 0;
    double other_flops = 0;
};

/// What a schedule comes to, short of source.
struct Outline {
    /// The schedule with every choice spelled out. Two kernels with the same bodies differ just where this
    /// does.
    std::string steps;

    std::vector<Part> parts;
    std::vector<Makeup> makeups;  ///< of each part

    /// The steps with a `*` that applied nowhere, each with the reason.
    std::vector<std::pair<std::string, std::string>> idle;
};

/// Where a part stands in its task.
struct Wiring {
    std::vector<std::size_t> sources;  ///< the places of the earlier parts whose results it reads
    std::vector<int> lines;            ///< of the task, that its operators come from
    std::vector<std::string> stages;
};

/// The levels between a graph and its source.
enum class Level { Lowered, Stages, Nests, Loops };
constexpr auto enum_names(Level) { return std::array{"lowered", "stages", "nests", "loops"}; }

/// One problem's graph, lowered, from which a kernel can be written under any schedule. Its functions throw
/// Unsupported, with the line and the reason, for a schedule that cannot be read or cannot apply.
class Compiler {
public:
    /// Throws Unsupported, naming what it cannot lower.
    Compiler(Problem problem, Hardware hardware, const Dialect& dialect);

    /// With `proposals`, each step is followed by a comment that has the next best arguments for it.
    Outline outline_of(const Schedule& schedule, bool proposals = false) const;

    /// For each part.
    std::vector<Wiring> wiring_of(const Schedule& schedule) const;

    /// With no summary.
    Candidate candidate_for(const Schedule& schedule) const;
    Source source_for(const Schedule& schedule) const { return candidate_for(schedule).source; }

    /// Also runs that level's checker, and throws std::logic_error if the compiler is at fault.
    std::string text_of(Level level, const Schedule& schedule) const;

    /// `schedule`, less the arguments and then the steps that cannot apply here. Its bodies must.
    Schedule adapted(Schedule schedule) const;

    /// `schedule`, with the `text` of `body` in the place of its `part`; this fills in what the part is.
    /// Steps that were for the old stages go.
    Schedule with_body(Schedule schedule, Body body) const;

    /// `body` as it would be at each place where this task does its work, though its text is as it was.
    std::vector<Body> sites_of(const Body& body) const;

    /// Words for what the program is made of, which recipes name as their preconditions.
    const std::vector<std::string>& traits() const;

    /// Of some operators, by their positions in order, or of all if there are none. It has no bottleneck.
    Situation situation_of(const std::vector<std::size_t>& operators) const;
    Work work_of(const std::vector<std::size_t>& operators) const;

private:
    struct State;

    std::shared_ptr<const State> state_;
};

}  // namespace evokernel::compiler
