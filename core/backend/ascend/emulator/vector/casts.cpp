#include <cmath>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/vector/instruction.h"
#include "core/backend/ascend/emulator/vector/numbers.h"

namespace evokernel_emu {
namespace {

constexpr std::array kModeNames{"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                "CAST_ROUND", "CAST_TRUNC", "CAST_ODD"};

template <class Real>
Real round_real(Real value, Rounding rounding) {
    switch (rounding) {
        case Rounding::Down: return std::floor(value);
        case Rounding::Up: return std::ceil(value);
        case Rounding::Away: return std::round(value);
        case Rounding::ToZero: return std::trunc(value);
        case Rounding::Odd: return std::trunc(value) == value ? value : 2 * std::floor(value / 2) + 1;
        default: return std::rint(value);
    }
}

/// The value of a floating `type` that `rounding` picks.
float round_to_type(long double value, Type type, Rounding rounding) {
    if (value == 0 || !std::isfinite(value)) return static_cast<float>(value);
    const int fraction_bits = type == Type::Float ? 23 : type == Type::Half ? 10 : 7;
    const int last_place = std::max(std::ilogb(value), type == Type::Half ? -14 : -126) - fraction_bits;
    return static_cast<float>(std::ldexp(round_real(std::ldexp(value, -last_place), rounding), last_place));
}

void check_mode(Type from, Type to, Rounding rounding) {
    const auto modes = roundings_of(from, to);
    if ((modes >> static_cast<unsigned>(rounding) & 1) != 0) return;
    std::string allowed;
    for (std::size_t mode = 0; mode < kModeNames.size(); ++mode) {
        if ((modes >> mode & 1) != 0) allowed += text_of(allowed.empty() ? "" : ", ", kModeNames[mode]);
    }
    fault("cast-mode",
          text_of("Atlas A2 has no Cast from ", name_of(from), " to ", name_of(to), " with ",
                  kModeNames.at(static_cast<std::size_t>(rounding))),
          "Use " + allowed);
}

void cast_floats(Type from, Type to, Rounding rounding, Chunk<float>& values, std::size_t count) {
    const bool is_nearest = rounding <= Rounding::Even;
    if (from == to || (!is_floating(to) && !is_nearest)) {
        for (std::size_t i = 0; i < count; ++i) values[i] = round_real(values[i], rounding);
    } else if (!is_nearest) {
        for (std::size_t i = 0; i < count; ++i) values[i] = round_to_type(values[i], to, rounding);
    }
}

void cast_chunk(Type from, Type to, Rounding rounding, const char* source, char* result, std::size_t count) {
    Chunk<float> values;
    if (is_floating(from)) {
        values.copy(from, source, count);
        cast_floats(from, to, rounding, values, count);
        return values.store(to, result, count);
    }
    Chunk<std::int64_t> wholes;
    wholes.copy(from, source, count);
    if (!is_floating(to)) {
        const auto most = static_cast<std::int64_t>(~std::uint64_t{0} >> (65 - 8 * size_of(to)));
        for (std::size_t i = 0; i < count; ++i) wholes[i] = std::clamp(wholes[i], -most - 1, most);
        return wholes.store(to, result, count);
    }
    const bool dequantises = from == Type::Int32 && to == Type::Half;
    for (std::size_t i = 0; i < count; ++i) {
        values[i] = dequantises ? static_cast<float>(wholes[i]) * core().dequantise_scale
                    : rounding <= Rounding::Even
                        ? static_cast<float>(wholes[i])
                        : round_to_type(static_cast<long double>(wholes[i]), to, rounding);
    }
    values.store(to, result, count);
}

}  // namespace

void cast(const VectorCall& call, Rounding rounding) {
    const Instruction instruction(call);
    const auto from = call.first.type;
    const auto to = call.result.type;
    check_mode(from, to, rounding);
    instruction.for_each_run([&](const Instruction::Run& run) {
        for_each_chunk(run.count, [&](std::size_t start, std::size_t count) {
            cast_chunk(from, to, rounding, run.first + start * size_of(from),
                       run.result + start * size_of(to), count);
        });
    });
    instruction.charge_repeats(1);
}

void set_dequantise_scale(float scale) { core().dequantise_scale = scale; }

float round_to_whole(float value, Rounding rounding) { return round_real(value, rounding); }

Half round_to_half(float value, Rounding rounding) {
    return static_cast<Half>(round_to_type(value, Type::Half, rounding));
}

}  // namespace evokernel_emu
