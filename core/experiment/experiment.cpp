#include "core/experiment/experiment.h"

#include "core/backend/target.h"
#include "core/base/spelling.h"
#include "core/base/toml.h"
#include "core/task/task_files.h"

namespace evokernel {
namespace {

using Arm = Experiment::Arm;
using Keys = std::vector<from_toml::Key>;
using Node = const toml::node&;
using from_toml::into;

/// A list's entries, or a lone value.
void for_each_in(Node node, const from_toml::Reader& read) {
    if (!node.is_array()) return read(node);
    if (node.as_array()->empty()) throw InputError("the list is empty");
    for (const auto& entry : *node.as_array()) read(entry);
}

template <class Value>
void add_once(std::vector<Value>& list, const Value& value) {
    if (std::ranges::count(list, value) == 0) list.push_back(value);
}

template <NamedEnum Enum, class Field>
from_toml::Reader choice_into(Field& field) {
    return [&field](Node node) { field = parse_name<Enum>(from_toml::text(node)); };
}

class Reader {
public:
    explicit Reader(const fs::path& file)
        : folder_(fs::absolute(file).parent_path()), root_(read_toml(file)) {
        experiment_.title = file.stem();
    }

    Experiment read(const std::string& target) && {
        Arm usual;
        auto keys = shared_keys(usual);
        std::ranges::move(experiment_keys(), std::back_inserter(keys));
        keys.push_back({"suites", [&](Node node) { read_suites(node); }});
        // Arms build on all the rest, wherever it stands in the file.
        for (const auto* name : {"arm", "yardstick", "subject"}) keys.push_back({name, [](Node) {}});
        from_toml::read(root_, keys);
        if (!target.empty()) experiment_.task_options.target = find_target(target).name;
        if (experiment_.task_options.target.empty()) experiment_.task_options.target = usual.settings.target;
        usual.settings.target = experiment_.task_options.target;
        read_only(
            "arm", [&](Node node) { for_each_in(node, [&](Node table) { read_arm(table, usual); }); }, keys);
        read_only("yardstick", arm_into(experiment_.yardstick), keys);
        read_only("subject", arm_into(experiment_.subject), keys);
        return std::move(experiment_);
    }

private:
    void read_only(std::string_view name, const from_toml::Reader& read, Keys keys) const {
        for (auto& key : keys) key.read = key.name == name ? read : [](Node) {};
        from_toml::read(root_, keys);
    }

    from_toml::Reader arm_into(std::string& name) const {
        return [this, &name](Node node) { name = experiment_.arm(from_toml::text(node)).name; };
    }

    Keys experiment_keys() {
        auto& options = experiment_.task_options;
        const auto words_into = [](std::vector<std::string>& words) {
            return [&words](Node list) {
                for_each_in(list, [&](Node node) { words.push_back(from_toml::text(node)); });
            };
        };
        return {{"title", into(experiment_.title, from_toml::text)},
                {"target", [&](Node node) { options.target = find_target(from_toml::text(node)).name; }},
                {"fit", choice_into<Fit>(options.fit)},
                {"dtype", choice_into<DType>(options.dtype)},
                {"files",
                 [&](Node list) {
                     for_each_in(list, [&](Node node) { options.passed.files.push_back(located(node)); });
                 }},
                {"env", words_into(options.passed.variables)},
                {"hide", words_into(options.passed.hidden)},
                {"check", choice_into<Check>(experiment_.check.check)},
                {"stop_when_near", into(experiment_.stop_when_near, from_toml::truth)},
                {"share_timings", into(experiment_.shares_timings, from_toml::truth)},
                {"time_pytorch", into(experiment_.times_pytorch, from_toml::truth)},
                {"trials", [&](Node node) { experiment_.trials = from_toml::number(node, 1, 100); }},
                {"within", into(experiment_.within, 0.0, 10.0)}};
    }

    /// What the file may set for all arms, and an arm for itself.
    static Keys shared_keys(Arm& arm) {
        auto keys = setting_keys(arm.settings);
        std::erase_if(keys, [](const from_toml::Key& key) { return !key.name.starts_with("method."); });
        keys.push_back({"seeds", [&](Node node) {
                            arm.seeds.clear();
                            for_each_in(node, [&](Node seed) {
                                add_once<std::uint64_t>(arm.seeds,
                                                        from_toml::number<std::int64_t>(seed, 0, INT64_MAX));
                            });
                        }});
        const auto model_name = [](Node node) {
            auto name = from_toml::text(node);
            // Experiments get passed around.
            if (name.starts_with("command:"))
                throw InputError(
                    "a file cannot name a program to run; give it with --generator or --refiner");
            return name;
        };
        keys.push_back({"generator", into(arm.generator, model_name)});
        keys.push_back({"refiner", into(arm.refiner, model_name)});
        keys.push_back({"answer", choice_into<AnswerForm>(arm.answer)});
        return keys;
    }

    /// A path counts from the experiment's file, and failing that from the current folder.
    std::string located(Node node) const {
        const auto name = from_toml::text(node);
        return !name.empty() && fs::exists(folder_ / name) ? (folder_ / name).string() : name;
    }

    fs::path existing_file(Node node) const {
        auto file = located(node);
        if (!fs::is_regular_file(file)) throw InputError("there is no file {}", file);
        return file;
    }

    std::vector<fs::path> tasks_in(Node list) const {
        std::vector<fs::path> tasks;
        for_each_in(list, [&](Node node) {
            const auto suite = suites_.find(from_toml::text(node));
            for (const auto& file : suite != suites_.end() ? suite->second : find_task_files(located(node)))
                add_once(tasks, fs::absolute(file).lexically_normal());
        });
        return tasks;
    }

    void read_suites(Node node) {
        std::map<std::string, std::vector<fs::path>> suites;
        Keys keys;
        for (const auto& [key, value] : from_toml::table(node)) {
            const std::string name(key.str());
            keys.push_back({name, [&, name](Node list) { suites[name] = tasks_in(list); }});
        }
        from_toml::read(node, keys);
        suites_ = std::move(suites);
    }

    void read_arm(Node table, Arm arm) {
        auto keys = shared_keys(arm);
        bool scores_none = false;
        keys.insert(keys.end(), {{"name", into(arm.name, from_toml::text)},
                                 {"tasks", [&](Node node) { arm.tasks = tasks_in(node); }},
                                 {"scored",
                                  [&](Node node) {
                                      scores_none = node.is_array() && node.as_array()->empty();
                                      if (!scores_none) arm.scored = tasks_in(node);
                                  }},
                                 {"after", arm_into(arm.after)},
                                 {"pack", [&](Node node) { arm.pack = existing_file(node); }},
                                 {"plant", [&](Node node) { arm.plant = existing_file(node); }},
                                 {"values", choice_into<StartingValues>(arm.values)},
                                 {"reported", into(arm.reported, from_toml::truth)}});
        from_toml::read(table, keys);
        if (arm.scored.empty() && !scores_none) arm.scored = arm.tasks;
        if (const auto fault = fault_of(arm); !fault.empty())
            throw InputError("the one on line {} {}", table.source().begin.line, fault);
        experiment_.arms.push_back(std::move(arm));
    }

    std::string fault_of(const Arm& arm) const {
        if (trim(arm.name).empty()) return "has no `name`";
        if (std::ranges::count(experiment_.arms, arm.name, &Arm::name) > 0)
            return "has the name of an earlier one";
        if (arm.tasks.empty()) return "has no `tasks`";
        for (const auto& task : arm.scored) {
            if (std::ranges::count(arm.tasks, task) == 0)
                return fmt::format("scores {}, which is not among its tasks", task.string());
        }
        if (!arm.after.empty() && !arm.pack.empty()) return "has both `after` and `pack`";
        if (arm.after.empty() && arm.pack.empty() && arm.values == StartingValues::Shuffled)
            return "has no values to shuffle; give it `after` or `pack`";
        if (arm.after.empty()) return "";
        const auto& earlier = experiment_.arm(arm.after).seeds;
        for (const auto seed : arm.seeds) {
            if (earlier.size() > 1 && std::ranges::count(earlier, seed) == 0)
                return fmt::format("has the seed {}, which {} lacks", seed, arm.after);
        }
        return "";
    }

    fs::path folder_;
    toml::table root_;
    Experiment experiment_;
    std::map<std::string, std::vector<fs::path>> suites_;
};

}  // namespace

Experiment Experiment::read(const fs::path& file, const std::string& target) {
    auto experiment = Reader(file).read(target);
    if (experiment.arms.empty()) throw InputError("{}: it has no [[arm]]", file.string());
    if (experiment.stop_when_near && experiment.yardstick != experiment.arms.front().name)
        throw InputError("{}: `stop_when_near` needs the first arm to be the `yardstick`", file.string());
    return experiment;
}

const Experiment::Arm& Experiment::arm(const std::string& name) const {
    const auto found = std::ranges::find(arms, name, &Arm::name);
    if (found != arms.end()) return *found;
    std::vector<std::string> names;
    std::ranges::transform(arms, std::back_inserter(names), &Arm::name);
    throw InputError("there is no arm `{}` so far{}", name,
                     names.empty() ? "" : fmt::format(". The nearest is `{}`", nearest_name(name, names)));
}

}  // namespace evokernel
