#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/domain/candidate.h"
#include "core/domain/hardware.h"
#include "core/domain/names.h"
#include "core/domain/situation.h"
#include "core/domain/steering.h"

namespace evokernel {

enum class Stage { Drafting, Refining };
constexpr auto enum_names(Stage) { return std::array{"drafting", "refining"}; }

enum class ItemKind { Api, Experience, Trace, Practice };
constexpr auto enum_names(ItemKind) { return std::array{"api", "experience", "trace", "practice"}; }

/// What the built-in generator does with an item.
struct Recipe {
    std::string steps;               ///< to add to a schedule
    std::vector<std::string> needs;  ///< traits of the task, or steps that the schedule must have already
    bool tunes_constants = false;    ///< it changes a constant that a kernel's author has marked
    bool takes_step_out = false;     ///< it tries the start point without one of its steps
    std::optional<Body> body;        ///< for the parts that have its key

    /// What it does.
    std::string in_one_line() const;
};

/// What a problem computes and where, so that the same is known again.
struct Workload {
    std::string form;   ///< the key of its operators and their wiring
    std::string exact;  ///< of those with every size, type and constant
    std::string device;
    std::int64_t bytes = 0;
    std::string sizes;  ///< in words
};

/// What a kernel came to that was its problem's best.
struct Reached {
    Workload work;
    double microseconds = 0;
    bool is_modelled = false;
    std::optional<Schedule> schedule;  ///< without one, the kernel is its trace's code

    std::string in_words() const;
};

constexpr std::string_view kSeedOrigin = "seed";

/// How the names of distilled recipes start. The rest stands for what they do.
constexpr std::string_view kDistilledPrefix = "recipe/";

/// Of a recipe from which the built-in generator may draft.
constexpr std::string_view kDraftCategory = "draft";

struct MemoryItem {
    std::string id;
    ItemKind kind = ItemKind::Practice;
    std::vector<std::string> targets;
    std::string title;
    std::string text;
    std::vector<std::string> tags;  ///< operators, traits and the bottlenecks that it cures
    std::optional<Recipe> recipe;   ///< for a trace, its whole schedule
    std::string origin;             ///< kSeedOrigin, or the commit of the attempt that it came from
    Steering steering = Steering::Free;
    std::string code;                ///< a trace's kernel, or an example
    std::vector<std::string> names;  ///< the API names that it documents
    std::string category;            ///< of an API template
    bool in_bundle = false;          ///< an API template that every prompt for its targets gets
    std::string task;                ///< the name of the task that it was learned on
    std::string author;              ///< who or what wrote it
    bool edited = false;             ///< the user has changed it since

    std::vector<SteeringRule> exceptions;  ///< to `steering`, oldest first
    std::optional<Reached> reached;

    /// For an API template: it is offered unasked only to work that has all the words of one of these.
    std::vector<std::string> wanted_for;

    bool is_seed() const { return origin == kSeedOrigin; }

    bool is_distilled() const { return id.starts_with(kDistilledPrefix); }

    bool is_steered() const { return steering != Steering::Free || !exceptions.empty(); }
    Steering steering_for(const Reach& problems) const;
    void steer(const SteeringRule& rule);

    /// "banned, then pinned for softmax"; empty if it is free everywhere.
    std::string describe_steering() const;

    /// What is known of the emulator serves the device too.
    bool serves(std::string_view target) const {
        return std::ranges::any_of(
            targets, [&](const std::string& own) { return own == target || is_emulation_of(own, target); });
    }
};

/// Slots in a generator's context that items of some kinds compete for.
struct Quota {
    std::vector<ItemKind> kinds;
    std::size_t count = 0;
};

/// What has been learned of an item or a start point, at one stage on one target.
struct Value {
    double q = 0;
    int visits = 0;
    int wins = 0;            ///< the paper's rule counts none
    double uncertainty = 0;  ///< of the next reward, as a standard deviation; only for a value in context
};

/// A line of the append-only log from which every value is replayed.
struct ValueUpdate {
    std::string item;
    Stage stage = Stage::Drafting;
    std::string target;
    double reward = 0;
    double rate =
        0;  ///< Q moves by this share of its distance to the reward; or the item's share of evidence
    bool is_visit = true;
    std::optional<Evidence> evidence;  ///< none under the paper's rule

    /// Tells it from the other updates of its attempt.
    std::string identity() const;
};

/// A memory item with its values on one target.
struct MemoryRow {
    MemoryItem item;
    std::string target;
    Value drafting;
    Value refining;

    int visits() const { return drafting.visits + refining.visits; }
};

}  // namespace evokernel
