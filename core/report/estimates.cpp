#include "core/report/estimates.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/random.h"

namespace evokernel::report {
namespace {

constexpr std::size_t kResamples = 1000;
constexpr double kTail = 0.025;
constexpr double kDeviations = 1.96;

}  // namespace

double mean_of(const Sample& sample) {
    return sample.empty()
               ? 0
               : std::accumulate(sample.begin(), sample.end(), 0.0) / static_cast<double>(sample.size());
}

double quantile(Sample sample, double share) {
    std::ranges::sort(sample);
    const double place = share * static_cast<double>(sample.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    return std::lerp(sample[below], sample[std::min(below + 1, sample.size() - 1)],
                     place - std::floor(place));
}

Estimate estimate_share(const Sample& shares) {
    if (shares.empty()) return {0, 0, 1};
    const double share = mean_of(shares);
    const double pull = kDeviations * kDeviations / static_cast<double>(shares.size());
    const double middle = (share + pull / 2) / (1 + pull);
    const double reach = std::sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
    return {share, std::clamp(middle - reach, 0.0, share), std::clamp(middle + reach, share, 1.0)};
}

Estimate estimate_ratio(const Sample& numerators, const Sample& denominators) {
    Random random(1);
    Sample ratios;
    while (ratios.size() < kResamples) {
        double above = 0;
        double below = 0;
        for (std::size_t draw = 0; draw < numerators.size(); ++draw) {
            const auto task = random.below(numerators.size());
            above += numerators[task];
            below += denominators[task];
        }
        ratios.push_back(above == below ? 1 : above / below);
    }
    return {mean_of(numerators) / mean_of(denominators), quantile(ratios, kTail),
            quantile(ratios, 1 - kTail)};
}

Estimate estimate_mean(const Sample& sample) { return estimate_ratio(sample, Sample(sample.size(), 1)); }

Estimate estimate_geometric_mean(Sample sample) {
    for (auto& each : sample) each = std::log(each);
    const auto [value, low, high] = estimate_mean(sample);
    return {std::exp(value), std::exp(low), std::exp(high)};
}

}  // namespace evokernel::report
