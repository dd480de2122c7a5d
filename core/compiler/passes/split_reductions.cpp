#include "core/base/mapped.h"
#include "core/compiler/ir/axes.h"
#include "core/compiler/ir/contraction.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kSmallestPart = 1024;
constexpr std::int64_t kPartsPerCore = 4;
constexpr std::int64_t kDeepProduct = 8192;
constexpr std::int64_t kSideOfBlock = 128;

/// The counts of equal parts that load the cores more evenly than one does, best first.
std::vector<std::int64_t> proposed_parts(const Stage& stage, std::int64_t results, int cores) {
    const auto share_of_busiest = [&](std::int64_t parts) {
        return static_cast<double>(divide_up(results * parts, cores)) / static_cast<double>(parts);
    };
    const auto most = std::min(cores * kPartsPerCore, stage.terms().largest() / kSmallestPart);
    std::vector<std::int64_t> counts;
    for (std::int64_t parts = 2; parts <= most && results < cores; ++parts) {
        if (stage.extents[stage.kept] % parts == 0 && share_of_busiest(parts) < share_of_busiest(1))
            counts.push_back(parts);
    }
    std::ranges::stable_sort(counts, {}, share_of_busiest);
    counts.resize(std::min<std::size_t>(counts.size(), 3));
    return counts;
}

/// How many blocks a matrix unit would make of a product whose depth far exceeds its sides.
std::optional<std::int64_t> blocks_of_deep_product(const Stage& stage) {
    const auto product = as_contraction(stage);
    if (!product || product->depth.size() != 1) return std::nullopt;
    const auto count = [&](const Axes& axes) { return element_count(pick(stage.extents, axes)).largest(); };
    const auto rows = count(product->rows);
    const auto columns = count(product->columns);
    if (stage.terms() < std::max(kDeepProduct, 16 * std::max(rows, columns))) return std::nullopt;
    return count(product->batch) * divide_up(rows, kSideOfBlock) * divide_up(columns, kSideOfBlock);
}

bool suits_teams(const Stage& stage, const Traits& traits, int cores) {
    const auto load = main_load(stage.value, stage.extents);
    return traits.has_teams && load && load->strides.back() == 1 &&
           (stage.terms() <= traits.elements_on_core || stage.results() >= cores);
}

/// Into how many parts to split a stage, or 1.
std::int64_t parts_for(const Stage& stage, const Asked& asked, const Traits& traits, int cores) {
    if (asked.empty()) return 1;
    if (!stage.reduces()) {
        asked.decline("it is not a reduction");
        return 1;
    }
    const auto blocks = traits.copies_tiles ? blocks_of_deep_product(stage) : std::nullopt;
    auto others = blocks ? proposed_parts(stage, *blocks, cores / 2)
                         : proposed_parts(stage, stage.results().largest(), traits.parts_per_core * cores);
    if (!asked.is_singled_out() && suits_teams(stage, traits, cores)) others.clear();
    const auto parts = asked.last().number(0).value_or(others.empty() ? 1 : others.front());
    const auto& length = stage.extents[stage.kept];
    if (parts == 1 || length % parts != 0 || length == parts) {
        asked.decline(parts == 1 ? "the cores could share it no better"
                                 : fmt::format("{} is not a proper factor of its {} terms", parts, length));
        return 1;
    }
    std::erase(others, parts);
    asked.grant({std::to_string(parts)},
                mapped(others, [](std::int64_t each) { return std::to_string(each); }));
    return parts;
}

}  // namespace

void split_reductions(Program& program, Requests& requests, const Traits& traits, int cores) {
    if (!requests.has("spread")) return;
    for (auto& stage : std::exchange(program.stages, {})) {
        const auto parts = parts_for(stage, requests.on("spread", stage.name), traits, cores);
        if (parts > 1) {
            auto partial = stage;
            split_axis(partial, partial.kept, stage.extents[stage.kept] / parts);
            ++partial.kept;
            stage.extents.resize(partial.kept);
            stage.extents.back() = parts;
            stage.store.strides.resize(partial.kept);

            // A matrix unit leaves each part as a matrix.
            auto strides = dense_strides(stage.extents);
            if (traits.copies_tiles && as_contraction(partial)) {
                strides = dense_strides(stage.kept_extents());
                strides.push_back(stage.results());
            }
            const auto type = stage.value.type();
            const Access partials{
                program.add_temporary(stage.name + "_parts", partial.results(), type), 0, strides, {}, type};
            if (program.buffers[stage.store.buffer].storage == Storage::Prepared)
                program.buffers.back().storage = Storage::Prepared;
            stage.value = Expr(partials);
            stage.is_product = false;
            stage.operators = {stage.operators.back()};
            partial.store = partials;
            partial.store.strides.resize(partial.extents.size());
            simplify_axes(partial);
            program.stages.push_back(program.named(partial, partial));
        }
        program.stages.push_back(std::move(stage));
    }
}

}  // namespace evokernel::compiler
