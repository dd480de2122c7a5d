#include "core/backend/ascend/chips.h"

#include "core/backend/ascend/emulator/costs.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/base/toml.h"

namespace evokernel {
namespace {

constexpr auto kDefaultChip = "910B2";
constexpr auto kUsualA3 = "910_9382";

bool is_plausible(double figure) { return figure > 0 && figure < 1e6; }

Chip read_chip(const fs::path& file) {
    const auto table = parse_toml(read_file(file), file);
    Chip chip{.name = file.stem()};
    Chip::each_figure(chip, [&]<class Figure>(const char* key, Figure& figure) {
        figure = table[key].value_or(Figure{});
        if (!is_plausible(figure)) throw InputError("{} needs a positive number for {}", file.string(), key);
    });
    evokernel_emu::CoreCosts::each_figure(chip.costs, [&](const char* key, double& figure) {
        figure = table["costs"][key].value_or(figure);
        if (!is_plausible(figure))
            throw InputError("{} needs a positive number for costs.{}", file.string(), key);
    });
    return chip;
}

}  // namespace

std::string folded_chip_name(std::string_view name) {
    std::string key;
    for (const unsigned char letter : name.empty() ? kDefaultChip : name) {
        if (std::isalnum(letter) != 0) key += static_cast<char>(std::tolower(letter));
    }
    if (key == "a3") return folded_chip_name(kUsualA3);
    return key.starts_with("ascend") ? key.substr(6) : key;
}

Chip find_chip(std::string_view name) {
    std::vector<std::string> names;
    for (const auto& file : paths::resources_in("chips")) {
        if (file.extension() != ".toml") continue;
        if (folded_chip_name(names.emplace_back(file.stem())) == folded_chip_name(name))
            return read_chip(file);
    }
    throw InputError("there is no chip '{}'; the chips are: {}", name, join(names, ", "));
}

Hardware hardware_of(const Chip& chip) {
    std::map<std::string, double> costs;
    evokernel_emu::CoreCosts::each_figure(chip.costs,
                                          [&](const char* key, double figure) { costs[key] = figure; });
    return {.name = fmt::format("Ascend {} (emulated)", chip.name),

            .cores = chip.vector_cores,
            .vector_lanes = evokernel_emu::kRepeatBytes / 4,
            .local_bytes = evokernel_emu::kUsableBufferBytes,
            .shared_cache_bytes = static_cast<std::int64_t>(chip.l2_mib * (1 << 20)),
            .costs = std::move(costs),
            .cost_model = evokernel_emu::kCostModel,
            .peaks = {.bytes = std::min(chip.l2_tb_per_s * 1e6 * evokernel_emu::costs::kShareOfL2Peak,
                                        chip.costs.copy_bytes_per_cycle * chip.vector_cores * chip.megahertz),
                      .product_flops = 2 * 1024 * chip.cube_cores * chip.megahertz,
                      .narrow_product_flops = 2 * 4096 * chip.cube_cores * chip.megahertz}};
}

evokernel_emu::CoreCosts costs_of(const Hardware& hardware) {
    evokernel_emu::CoreCosts costs;
    evokernel_emu::CoreCosts::each_figure(costs, [&](const char* key, double& figure) {
        if (const auto found = hardware.costs.find(key); found != hardware.costs.end())
            figure = found->second;
    });
    return costs;
}

std::string family_of(const Hardware& hardware) {
    return contains(hardware.name, "910_93") ? "ascend910_93" : "ascend910b";
}

}  // namespace evokernel
