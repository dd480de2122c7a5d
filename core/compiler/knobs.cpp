#include "core/compiler/knobs.h"

#include <algorithm>
#include <array>

#include "core/compiler/ir/unsupported.h"

namespace evokernel::compiler {
namespace {

struct Knob {
    std::string_view name;
    std::int64_t Knobs::* field;
    std::int64_t most = 1;
};

constexpr std::array kKnobs{
    Knob{"fuse", &Knobs::fuse},
    Knob{"recompute", &Knobs::recompute},
    Knob{"split_reductions", &Knobs::split_reductions},
    Knob{"sum_first", &Knobs::sum_first},
    Knob{"channels_last", &Knobs::channels_last},
    Knob{"winograd", &Knobs::winograd, 8},
    Knob{"slice_percent", &Knobs::slice_percent, 1000},
    Knob{"vectorize", &Knobs::vectorize},
    Knob{"parallel", &Knobs::parallel},
    Knob{"tile_percent", &Knobs::tile_percent, 100},
    Knob{"unroll", &Knobs::unroll, 8},
    Knob{"stream", &Knobs::stream},
    Knob{"prefetch", &Knobs::prefetch},
    Knob{"gemm", &Knobs::gemm},
    Knob{"gemm_swap", &Knobs::gemm_swap},
    Knob{"gemm_vectors", &Knobs::gemm_vectors, 4},
    Knob{"gemm_cache_percent", &Knobs::gemm_cache_percent, 100},
    Knob{"double_buffer", &Knobs::double_buffer},
    Knob{"keep_rows", &Knobs::keep_rows},
    Knob{"block_warps", &Knobs::block_warps, 32},
    Knob{"gemm_tile", &Knobs::gemm_tile, 128},
    Knob{"tensor_cores", &Knobs::tensor_cores},
    Knob{"shared_transpose", &Knobs::shared_transpose},
    Knob{"atomics", &Knobs::atomics},
    Knob{"fast_math", &Knobs::fast_math},
    Knob{"shift_taps", &Knobs::shift_taps},
};

}  // namespace

Schedule Knobs::ranges() {
    Schedule all;
    for (const auto& knob : kKnobs) all.emplace(knob.name, knob.most);
    return all;
}

Knobs Knobs::from(const Schedule& schedule) {
    Knobs knobs;
    for (const auto& [name, value] : schedule) {
        const auto* knob = std::ranges::find(kKnobs, name, &Knob::name);
        if (knob == kKnobs.end()) throw Unsupported("there is no knob `{}`", name);
        if (value < 0 || value > knob->most) throw Unsupported("`{}` must be from 0 to {}", name, knob->most);
        knobs.*knob->field = value;
    }
    return knobs;
}

}  // namespace evokernel::compiler
