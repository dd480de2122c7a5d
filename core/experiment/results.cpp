#include "core/experiment/results.h"

#include <nlohmann/json.hpp>

#include "core/base/hash.h"
#include "core/domain/json.h"
#include "core/experiment/starting_memory.h"

namespace evokernel {
namespace {

constexpr auto kManifest = "experiment.json";
constexpr auto kRunState = "run.json";

report::Run read_run(const fs::path& folder, const RunState& state, const CheckSettings& check,
                     bool with_values) {
    const Records records(folder, Workspace::Access::Read);
    report::Run run;
    // A task that the generator could not even draft counts too, as unsolved.
    for (const auto& problem : state.scored) {
        const auto& record = records.outline(problem);
        run.tasks.push_back(report::task_run(record.problem, record.under(check), record.baseline));
    }
    const auto& target = records.workspace().settings().target;
    for (const auto& item : records.memory().items()) {
        if (with_values && item.kind == ItemKind::Practice && item.serves(target))
            run.values.push_back({item.id, item.origin == kPlantedOrigin,
                                  records.memory().values().of(item.id, Stage::Refining, target)});
    }
    return run;
}

std::vector<report::Run> finished_runs(const fs::path& results, const std::string& arm,
                                       const std::vector<std::uint64_t>& seeds, const CheckSettings& check,
                                       bool with_values) {
    std::vector<report::Run> runs;
    for (const auto seed : seeds) {
        const auto folder = run_folder(results, arm, seed);
        if (const auto state = RunState::read(folder); state && state->is_finished)
            runs.push_back(read_run(folder, *state, check, with_values));
    }
    return runs;
}

}  // namespace

std::optional<RunState> RunState::read(const fs::path& run) try {
    if (!fs::exists(run / kRunState)) return std::nullopt;
    const auto state = Json::parse(read_file(run / kRunState));
    return RunState{state.at("definition"), state.at("scored"), state.at("finished")};
} catch (const Json::exception& error) {
    throw InputError("{} is damaged: {}", (run / kRunState).string(), error.what());
}

void RunState::write(const fs::path& run) const {
    write_file(run / kRunState,
               dump({{"definition", definition}, {"scored", scored}, {"finished", is_finished}}, 2) + "\n");
}

fs::path run_folder(const fs::path& results, const std::string& arm, std::uint64_t seed) {
    constexpr std::size_t kLongest = 80;
    auto name = replace_all(identifier_from(arm), "_", "-").substr(0, kLongest);
    if (name != arm) name += "-" + content_hash({arm}).substr(0, 6);
    return results / name / fmt::format("seed-{}", seed);
}

bool is_results_folder(const fs::path& folder) {
    // The user may have a file of that name too.
    return fs::is_regular_file(folder / kManifest) &&
           parse_input(read_file(folder / kManifest)).contains("yardstick");
}

void write_manifest(const fs::path& results, const Experiment& experiment) {
    auto arms = Json::array();
    for (const auto& arm : experiment.arms) {
        arms.push_back({{"name", arm.name},
                        {"seeds", arm.seeds},
                        {"budget", arm.settings.method.budget},
                        {"reported", arm.reported},
                        {"plants", !arm.plant.empty()}});
    }
    write_file(results / kManifest, dump({{"title", experiment.title},
                                          {"check", encode(experiment.check)},
                                          {"yardstick", experiment.yardstick},
                                          {"subject", experiment.subject},
                                          {"within", experiment.within},
                                          {"arms", arms}},
                                         2) +
                                        "\n");
}

std::map<std::string, double> best_known_in(const fs::path& results, const Experiment& experiment) {
    const auto& arm = experiment.arm(experiment.yardstick);
    return report::best_of(
        {{arm.name, finished_runs(results, arm.name, arm.seeds, experiment.check, false)}});
}

Results Results::read(const fs::path& results) try {
    const auto manifest = Json::parse(read_file(results / kManifest));
    const auto check = decode<CheckSettings>(manifest.at("check"));
    Results read{.options = {.title = manifest.at("title"),
                             .subject = manifest.at("subject"),
                             .within = manifest.at("within")}};
    for (const auto& listed : manifest.at("arms")) {
        const auto seeds = listed.at("seeds").get<std::vector<std::uint64_t>>();
        report::Arm arm{.name = listed.at("name"), .budget = listed.at("budget")};
        arm.runs = finished_runs(results, arm.name, seeds, check, listed.at("plants"));
        read.unfinished += seeds.size() - arm.runs.size();
        if (arm.name == manifest.at("yardstick").get<std::string>())
            read.options.best_known = report::best_of({arm});
        else if (listed.at("reported").get<bool>())
            read.arms.push_back(std::move(arm));
    }
    return read;
} catch (const Json::exception& error) {
    throw InputError("{} is damaged: {}", (results / kManifest).string(), error.what());
}

}  // namespace evokernel
