#include "core/compiler/lower/reducer.h"

namespace evokernel::compiler {
namespace {

// The most and the fewest elements that are given statistics of their own.
constexpr std::int64_t kLongestPart = 4096;
constexpr std::int64_t kShortestPart = 64;

// Of a cache that all cores share: the elements that overflow it, and the longest rows that it holds one of
// for each.
constexpr std::int64_t kBeyondSharedCache = 1 << 25;
constexpr std::int64_t kLongestCachedRow = 1 << 18;

/// Whether a core can read so many elements again from its own memory.
bool stays_on_core(const Call& call, const Size& elements) {
    return elements <= call.traits().elements_on_core;
}

/// `(x - mean) / sqrt(variance + eps) * weight + bias`, where weight and bias broadcast as `affine_shape`.
Views normalise(const Reducer& r, const Moments& moments, const Extents& affine_shape) {
    auto& call = r.call;
    const auto scale = r.then("scale", moments.variance,
                              [&](const Expr& v) { return 1.0 / square_root(v + call.number("eps")); });
    // A channel's weight meets its scale first, since both are the same all along the channel.
    auto gain = r.at(scale);
    if (call.has("weight")) gain = gain * r.at(call.reshape(call.tensor("weight"), affine_shape));
    auto y = (r.x() - r.at(moments.mean)) * gain;
    if (call.has("bias")) y = y + r.at(call.reshape(call.tensor("bias"), affine_shape));
    return r.result(call.map("normalised", r.source.shape, y));
}

/// Whether only a row by itself can be read again from that cache, and a second pass over all of them cannot.
bool only_rows_stay_cached(const Call& call, const Size& elements, const Size& length) {
    return call.traits().copies_tiles && elements.largest() >= kBeyondSharedCache &&
           length.largest() <= kLongestCachedRow;
}

Views layer_norm(Call& call) {
    const auto input = call.tensor("input");
    const auto inner = call.sizes("normalized_shape");
    const auto length = element_count(inner);
    const bool is_by_rows =
        stays_on_core(call, length) || only_rows_stay_cached(call, element_count(input.shape), length);
    for (auto part = kLongestPart; !is_by_rows && part >= kShortestPart; --part) {
        if (length % part != 0) continue;
        const Extents parted{element_count(input.shape) / length, length / part, part};
        const Reducer r{call, call.reshape(input, parted), {1, 2}};
        return normalise(r, r.moments_by_parts({2}), {parted[1], parted[2]});
    }
    const Reducer r{call, input, axis_range(input.rank() - inner.size(), input.rank())};
    return normalise(r, r.moments(), inner);
}

Views group_norm(Call& call) {
    const auto size = [&](const char* name) { return call.sizes(name).front(); };
    const Extents grouped{size("N"), size("group"), size("C") / size("group"), size("HxW")};
    const Extents per_channel{grouped[1], grouped[2], 1};
    const Reducer r{call, call.reshape(call.tensor("input"), grouped), {2, 3}};
    const bool has_channels_last = r.source.strides[3] > 1;
    if (!has_channels_last && (stays_on_core(call, r.count()) || grouped[3] < kShortestPart))
        return normalise(r, r.moments(), per_channel);

    // Spread over the channels again, a group's figures can be loaded as whole vectors.
    const auto [mean, variance] = r.moments_by_parts({3});
    const Extents channels{grouped[0], grouped[1], grouped[2], 1};
    const auto spread = [&](const View& view) {
        return call.map("by_channel", channels, view.at(channels), {0, 1, 2, 3});
    };
    return normalise(r, {spread(mean), spread(variance)}, per_channel);
}

Views batch_norm(Call& call) {
    const auto& shape = call.shape();
    const Extents flat{shape[0], shape[1], element_count(std::span(shape).subspan(2))};
    const Reducer r{call, call.reshape(call.tensor("input"), flat), {0, 2}};
    const Extents per_channel{shape[1], 1};
    if (!call.flag("training")) {
        const auto stored = [&](const char* name) { return call.reshape(call.tensor(name), per_channel); };
        return normalise(r, {stored("running_mean"), stored("running_var")}, per_channel);
    }
    return normalise(r, flat[0] != 1 && flat[2] >= kShortestPart ? r.moments_by_parts({2}) : r.moments(),
                     per_channel);
}

Views instance_norm(Call& call) {
    if (!call.flag("use_input_stats")) return batch_norm(call);
    const auto& shape = call.shape();
    const Reducer r{call, call.tensor("input"), axis_range(2, shape.size())};
    Extents per_channel(shape.size() - 1, 1);
    per_channel.front() = shape[1];
    return normalise(r, r.moments(), per_channel);
}

}  // namespace

Rules norm_rules() {
    return {
        {"native_layer_norm", layer_norm},
        {"native_group_norm", group_norm},
        {"instance_norm", instance_norm},
        {"_native_batch_norm_legit", batch_norm},
        {"_native_batch_norm_legit_functional", batch_norm},
        {"_native_batch_norm_legit_no_training", batch_norm},
    };
}

}  // namespace evokernel::compiler
