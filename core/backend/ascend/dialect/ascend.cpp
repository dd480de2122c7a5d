// Ascend C.
#include "core/backend/ascend/ascend.h"

#include "core/backend/ascend/dialect/chain_tilings.h"
#include "core/backend/ascend/dialect/costs.h"
#include "core/backend/ascend/dialect/cube.h"
#include "core/backend/ascend/dialect/launches.h"
#include "core/backend/ascend/dialect/tilings.h"
#include "core/backend/ascend/format/format.h"
#include "core/backend/language/language.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler::ascend {
namespace {

// More scalar work than this takes minutes to verify, so even a draft has tiles or the cube there.
constexpr std::int64_t kMostScalarIterations = 1 << 24;
constexpr std::int64_t kMostScalarProducts = 1 << 21;

std::string_view needed_steps(const Plan& plan, const std::vector<Tiling>& asked) {
    std::int64_t products = 0;
    std::int64_t off_cube = 0;
    for (std::size_t i = 0; i < plan.nests.size(); ++i) {
        if (plan.nests[i].is_chain()) continue;
        for (const auto& stage : plan.nests[i].stages) {
            products += asked.empty() && as_contraction(stage) ? stage.iterations().largest() : 0;
            off_cube += asked.empty() || (asked[i].is_tensorised && suits_cube(stage))
                            ? 0
                            : stage.iterations().largest();
        }
    }
    return products > kMostScalarProducts     ? "tensorise *"
           : off_cube > kMostScalarIterations ? "vectorise *"
                                              : "";
}

void retype(Plan& plan, const Nest& nest, const Tiling& asked) {
    if (nest.is_chain() || (asked.uses_fractals && suits_cube(nest.stages.front())))
        narrow_operands(plan, nest);
}

std::int64_t widest_chain(const Hardware& /*hardware*/) { return 1024; }

std::vector<Nest> rewritten(Plan& plan, const Nest& nest, const Tiling& asked) {
    const auto unordered = asked.is_atomic ? in_any_order(plan, nest) : std::nullopt;
    if (unordered && !layouts_of(plan, *unordered, false).empty()) return {*unordered};
    if (nest.is_chain()) return with_chain_of_matrices(plan, nest);
    if (asked.uses_fractals) return with_fractal_product(plan, nest, asked.shifts_taps);
    return asked.is_tensorised ? with_matrices_packed(plan, nest, asked.shifts_taps) : std::vector<Nest>{};
}

std::vector<Nest> restructure(Plan& plan, const Nest& nest, const Tiling& asked) {
    auto nests = gathers_after_all(plan, nest, asked.uses_fractals);
    auto own = rewritten(plan, nest, asked);
    if (own.empty()) own.push_back(nest);
    std::ranges::move(own, std::back_inserter(nests));
    return nests;
}

/// The vendor's headers must know from the start whether the cube is used.
void need_basics(const Plan& /*plan*/, bool has_products, Helpers& helpers) {
    if (has_products) helpers.need("ascend/matmul.h");
    helpers.need("ascend/scalar.h");
}

std::string pointee(const Buffer& /*buffer*/, bool /*is_read_only*/) { return "uint8_t"; }

}  // namespace
}  // namespace evokernel::compiler::ascend

evokernel::Language evokernel::ascend_language() {
    using namespace compiler::ascend;
    return {.extension = ".asc",
            .name = "Ascend C",
            .contract = "contract-ascend",
            .dialect = std::make_shared<compiler::Dialect>(
                compiler::Dialect{.traits = {.copies_tiles = true,
                                             .joins_launches = true,
                                             .multiplies_bytes = true,
                                             .reads_pages = true,
                                             .has_quick_erf = false,
                                             .elements_on_core = 10240,
                                             .float64_refusal = "on Ascend: an AI core has no such type",
                                             .widest_chain = widest_chain,
                                             .chain_cycles = chain_cycles,
                                             .piece_lengths = {4096, 2048, 8192}},
                                  .tilings = tilings,
                                  .print = print_launch,
                                  .need_basics = need_basics,
                                  .pointee = pointee,
                                  .retype = retype,
                                  .restructure = restructure,
                                  .needed_steps = needed_steps,
                                  .print_joined = print_joined}),
            .telltale = "kernel_operator.h",
            .projects = ProjectFormat{"contract-ascend-project", "op_host/", "op_kernel/", read_project,
                                      six_string_project, six_string_text, departure_from_project,
                                      project_from_native, project_export},
            .steps = {"shift", "atomic", "pipeline", "bypass", "join", "page"}};
}
