#include "core/backend/target.h"

#include "core/backend/ascend/chips.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

/// The words of an allow-list. These are never read from the user's own resources.
std::vector<std::string> allow_list(const std::string& name) {
    std::vector<std::string> words;
    const auto text = read_file(paths::shared("resources") / "allowed" / name);
    for (const auto line : split(text, '\n')) {
        if (line.starts_with('#')) continue;
        for (const auto word : split(line, ' ')) words.emplace_back(word);
    }
    return words;
}

const std::vector<Target>& all_targets() {
    static const auto targets = [] {
        std::vector<Target> all{ascend_emu_target(), cpu_target(), ascend_target(), cuda_target()};
        for (auto& target : all) {
            // One source serves the emulator and the device.
            const auto language = target.name == "ascend" ? "ascend-emu" : target.name;
            target.headers = allow_list(language + "-headers.txt");
            target.symbols = allow_list(target.name + "-symbols.txt");
            if (target.hardware.dialect != Dialect::AscendC) continue;
            target.project_headers = allow_list(language + "-project-headers.txt");
            if (target.device_library.empty()) continue;
            target.not_emulated = allow_list(target.name + "-not-emulated.txt");
            for (auto& name : allow_list(target.name + "-project-not-emulated.txt"))
                target.not_emulated.push_back(std::move(name));
        }
        return all;
    }();
    return targets;
}

}  // namespace

std::vector<std::string> target_names() {
    std::vector<std::string> names;
    for (const auto& target : all_targets()) names.push_back(target.name);
    return names;
}

Hardware hardware_for(const Problem& problem) {
    const auto& target = find_target(problem.target);
    if (problem.chip.empty()) return problem.hardware.value_or(target.hardware);
    if (target.device_library.empty())
        throw InputError("--chip chooses what an emulator models, and {} is not emulated", target.name);
    return hardware_of(find_chip(problem.chip));
}

const Target& find_target(std::string_view name) {
    const auto found = std::ranges::find(all_targets(), name, &Target::name);
    if (found == all_targets().end())
        throw InputError("there is no target '{}'; the targets are: {}", name, join(target_names(), ", "));
    return *found;
}

}  // namespace evokernel
