#include "core/backend/target.h"

#include <algorithm>
#include <deque>

#include "core/backend/accelerator.h"
#include "core/backend/backends.h"
#include "core/backend/emulator.h"
#include "core/base/mapped.h"
#include "core/base/paths.h"
#include "core/domain/hardware.h"

namespace evokernel {
namespace {

std::deque<Target>& all_targets() {
    static auto targets = [] {
        std::deque<Target> all;
        for (const auto make : kTargets) all.push_back(make());
        return all;
    }();
    return targets;
}

template <class Test>
const Target* target_that(Test test) {
    const auto found = std::ranges::find_if(all_targets(), test);
    return found == all_targets().end() ? nullptr : &*found;
}

}  // namespace

const Target* Target::emulated() const {
    return target_that([&](const Target& other) { return is_emulation_of(other.name, name); });
}

const Target* Target::real() const {
    return target_that([&](const Target& other) { return is_emulation_of(name, other.name); });
}

const Target& find_target(std::string_view name) {
    if (const auto* found = target_that([&](const Target& each) { return each.name == name; })) return *found;
    throw InputError("there is no target '{}'; the targets are: {}", name, join(target_names(), ", "));
}

std::vector<std::string> target_names() { return mapped(all_targets(), &Target::name); }

void add_target(Target target) { all_targets().push_back(std::move(target)); }

Hardware hardware_for(const Problem& problem) {
    const auto& target = find_target(problem.target);
    if (problem.chip.empty()) {
        auto hardware = problem.hardware.value_or(target.hardware);
        if (hardware.costs.empty()) hardware.costs = target.hardware.costs;
        hardware.cost_model = target.hardware.cost_model;
        return hardware;
    }
    if (target.emulator == nullptr)
        throw InputError("--chip chooses what an emulator models, and {} is not emulated", target.name);
    return target.emulator->model_of(problem.chip).hardware;
}

std::optional<double> modelled_bound(const Problem& problem, double bytes, double product_flops) {
    const auto peaks = hardware_for(problem).peaks;
    if (peaks.bytes == 0) return std::nullopt;
    const bool is_narrow = std::ranges::none_of(problem.inputs, [](const TensorSpec& input) {
        return input.dtype == DType::Float32 && input.shape.size() > 1;
    });
    return std::max(bytes / peaks.bytes,
                    product_flops / (is_narrow ? peaks.narrow_product_flops : peaks.product_flops));
}

std::vector<std::string> export_flags(const Problem& problem) {
    const auto& target = find_target(problem.target);
    if (target.accelerator == nullptr) return target.destination.flags;
    return target.destination.flags + target.accelerator->export_flags(hardware_for(problem).architecture);
}

bool is_same_chip(const Problem& problem, std::string_view chip) {
    const auto* emulator = find_target(problem.target).emulator;
    return emulator != nullptr ? emulator->chip_key(problem.chip) == emulator->chip_key(chip) : chip.empty();
}

std::vector<std::string> allow_list(const std::string& name) {
    std::vector<std::string> words;
    const auto text = read_file(paths::shared("resources") / "allowed" / (name + ".txt"));
    for (const auto line : split(text, '\n')) {
        if (line.starts_with('#')) continue;
        for (const auto word : split(line, ' ')) words.emplace_back(word);
    }
    return words;
}

}  // namespace evokernel
