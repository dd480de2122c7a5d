#include "core/experiment/runner.h"

#include <nlohmann/json.hpp>

#include <set>

#include "core/base/hash.h"
#include "core/domain/json.h"
#include "core/experiment/results.h"
#include "core/experiment/starting_memory.h"
#include "core/service/engine.h"
#include "core/service/roles.h"
#include "core/task/task_files.h"
#include "core/task/task_key.h"
#include "core/workspace/writer_lock.h"

namespace evokernel {
namespace {

using Arm = Experiment::Arm;

class Runner {
public:
    Runner(const Experiment& experiment, ExperimentRun run) : experiment_(experiment), run_(std::move(run)) {}

    /// Finds what would stop a later arm before an earlier one has cost anything.
    void check(const Arm& arm) const {
        for (const auto seed : arm.seeds) {
            const auto folder = run_folder(run_.results, arm.name, seed);
            if (const auto state = RunState::read(folder);
                state && state->definition != definition_of(arm, seed)) {
                throw InputError(
                    "{} was run with other tasks, settings or memory than the file now gives it. Delete that "
                    "folder, or choose another with --output",
                    folder.string());
            }
        }
        const auto roles = roles_from(options_for(arm, arm.seeds.front()));
        if (arm.settings.method.strategy == Strategy::PassAtK && roles.drafter->model() == nullptr)
            throw InputError(
                "{}: pass-at-k needs a language model: the built-in generator has only one draft", arm.name);
        if (!arm.pack.empty()) Pack::read(arm.pack);
    }

    void finish(const Arm& arm, std::uint64_t seed) {
        const auto folder = run_folder(run_.results, arm.name, seed);
        auto state = RunState::read(folder);
        if (state && state->is_finished) return;
        run_.sink(events::Note{fmt::format("{}, seed {}", arm.name, seed)});
        if (!state) state = prepare(arm, seed, folder);
        state->scored = search(arm, seed);
        state->is_finished = true;
        state->write(folder);
    }

private:
    bool stops_when_near(const Arm& arm) const {
        return experiment_.stop_when_near && arm.name != experiment_.yardstick;
    }

    std::uint64_t earlier_seed(const Arm& arm, std::uint64_t seed) const {
        const auto& seeds = experiment_.arm(arm.after).seeds;
        return seeds.size() == 1 ? seeds.front() : seed;
    }

    EngineOptions options_for(const Arm& arm, std::uint64_t seed) const {
        auto options = run_.engine;
        options.workspace = run_folder(run_.results, arm.name, seed);
        if (options.verdict_cache.empty()) options.verdict_cache = run_.results / "verdicts.db";
        if (!arm.generator.empty()) options.generator = arm.generator;
        if (!arm.refiner.empty()) options.refiner = arm.refiner;
        options.answer = arm.answer.value_or(options.answer);
        options.seed = seed;
        options.check = experiment_.check;
        options.shares_timings = experiment_.shares_timings;
        options.times_pytorch = experiment_.times_pytorch;
        options.paper_trials = experiment_.trials;
        return options;
    }

    std::string definition_of(const Arm& arm, std::uint64_t seed) const {
        const auto options = options_for(arm, seed);
        const auto& task = experiment_.task_options;
        auto text = fmt::format("{} {} {} {} {} {} {} {}\n", options.generator, options.refiner,
                                options.auditor, options.summariser, task.fit ? name_of(*task.fit) : "",
                                task.dtype ? name_of(*task.dtype) : "", name_of(options.check.check),
                                name_of(arm.values));
        if (options.answer != AnswerForm::Any) text += fmt::format("{}\n", name_of(options.answer));
        for (const auto& field : arm.settings.fields())
            text += fmt::format("{}={}\n", field.name, field.value);
        for (const auto& file : arm.tasks) {
            const auto source = read_task(file, task.passed);
            text +=
                fmt::format("{} {}{}\n", std::ranges::count(arm.scored, file),
                            dump({{"name", source.name}, {"text", source.text}, {"modules", source.modules}}),
                            surroundings_key(source));
        }
        for (const auto& file : {arm.pack, arm.plant}) text += file.empty() ? "\n" : read_file(file);
        if (stops_when_near(arm)) {
            const auto& yardstick = experiment_.arm(experiment_.yardstick);
            text += fmt::format("within {} of", experiment_.within);
            for (const auto its_seed : yardstick.seeds) text += " " + definition_of(yardstick, its_seed);
        }
        return content_hash({text, arm.after.empty()
                                       ? ""
                                       : definition_of(experiment_.arm(arm.after), earlier_seed(arm, seed))});
    }

    Pack starting_pack(const Arm& arm, std::uint64_t seed) const {
        if (arm.after.empty()) return arm.pack.empty() ? Pack{} : Pack::read(arm.pack);
        const Records earlier(run_folder(run_.results, arm.after, earlier_seed(arm, seed)),
                              Workspace::Access::Read);
        return Pack::of(earlier.memory(), earlier.workspace().value_log(),
                        [](const MemoryItem&) { return true; });
    }

    /// The workspace is made aside, so that it is there with its whole starting memory or not at all.
    RunState prepare(const Arm& arm, std::uint64_t seed, const fs::path& folder) const {
        const TemporaryFolder aside(folder.parent_path());
        const auto made = aside.path() / "workspace";
        {
            const Workspace created(made, Workspace::Access::Write);
        }
        arm.settings.save(made / "evokernel.toml");
        {
            Records records(made, Workspace::Access::Write);
            prepare_memory(records, arm, starting_pack(arm, seed), seed);
        }
        RunState state{definition_of(arm, seed)};
        state.write(made);
        fs::rename(made, folder);
        return state;
    }

    bool is_near(const ProblemRecord& record) const {
        const auto* best = record.best(experiment_.check);
        const auto known = best_known_.find(record.problem.id);
        return best != nullptr && known != best_known_.end() &&
               best->verdict.latency->microseconds <= known->second * (1 + experiment_.within);
    }

    /// Gives the ids of the scored problems.
    std::vector<std::string> search(const Arm& arm, std::uint64_t seed) {
        if (stops_when_near(arm) && best_known_.empty())
            best_known_ = best_known_in(run_.results, experiment_);
        std::string fault;
        const auto follow = [&](const Event& event) {
            const auto* stopped = std::get_if<events::ProblemStopped>(&event);
            if (stopped != nullptr &&
                (stopped->cause == StopCause::Fault || stopped->cause == StopCause::CapReached))
                fault = stopped->reason;
            if (const auto* halted = std::get_if<events::Halted>(&event)) fault = halted->cause;
            run_.sink(event);
        };
        Engine engine(options_for(arm, seed), follow, run_.stop);
        std::vector<std::string> scored;
        for (const auto& file : arm.tasks) {
            const auto& problem = engine.load(file, experiment_.task_options).problem.id;
            engine.enlist(problem);
            if (std::ranges::count(arm.scored, file) > 0 && std::ranges::count(scored, problem) == 0)
                scored.push_back(problem);
        }
        auto racing = stops_when_near(arm) ? scored : std::vector<std::string>{};
        do {
            std::erase_if(racing, [&](const std::string& problem) {
                if (!is_near(engine.records().outline(problem))) return false;
                engine.runner().batch().dismiss(problem);
                return true;
            });
        } while (engine.step());
        if (auto& cost = run_.engine.max_cost) *cost -= engine.spending().charged().cost;
        if (auto& tokens = run_.engine.max_tokens) *tokens -= engine.spending().charged().tokens;
        if (!fault.empty())
            throw EnvironmentError("{}, seed {}: {}. The same command resumes it", arm.name, seed, fault);
        return scored;
    }

    const Experiment& experiment_;
    ExperimentRun run_;
    std::map<std::string, double> best_known_;
};

std::vector<const Arm*> arms_to_run(const Experiment& experiment, const std::vector<std::string>& asked) {
    std::set<std::string> wanted;
    if (experiment.stop_when_near) wanted.insert(experiment.yardstick);
    for (auto name : asked) {
        for (; !name.empty(); name = experiment.arm(name).after) wanted.insert(name);
    }
    std::vector<const Arm*> arms;
    for (const auto& arm : experiment.arms) {
        if (asked.empty() || wanted.contains(arm.name)) arms.push_back(&arm);
    }
    return arms;
}

}  // namespace

void run_experiment(const Experiment& experiment, ExperimentRun run) {
    const auto results = run.results;
    if (fs::exists(results) && !is_results_folder(results) &&
        !(fs::is_directory(results) && fs::is_empty(results)))
        throw InputError("{} exists, and holds no experiment; choose another folder with --output",
                         results.string());
    const auto arms = arms_to_run(experiment, run.arms);
    Runner runner(experiment, std::move(run));
    for (const auto* arm : arms) runner.check(*arm);
    fs::create_directories(results);
    const auto lock = writer_lock(results);
    write_manifest(results, experiment);
    for (const auto* arm : arms) {
        for (const auto seed : arm->seeds) runner.finish(*arm, seed);
    }
}

}  // namespace evokernel
