#include "core/verify/statistics.h"

#include <algorithm>
#include <numeric>

namespace evokernel {

Estimate estimate(std::vector<double> samples) {
    std::ranges::sort(samples);
    const auto count = samples.size();
    // The number of samples below the true median is binomial, with a deviation of sqrt(count) / 2.
    const auto size = static_cast<double>(count);
    const auto outside =
        static_cast<std::size_t>(std::max(0.0, std::floor((size - 1.96 * std::sqrt(size) - 1) / 2)));
    return {(samples.at((count - 1) / 2) + samples.at(count / 2)) / 2, samples[outside],
            samples[count - 1 - outside]};
}

std::vector<double> winsorised(std::vector<double> samples) {
    constexpr double kDeviationsPerMedianDistance = 1.4826;  // of a normal distribution
    const double median = estimate(samples).median;
    auto distances = samples;
    for (auto& distance : distances) distance = std::abs(distance - median);
    const double reach = 1.5 * kDeviationsPerMedianDistance * estimate(distances).median;
    for (auto& sample : samples) sample = std::clamp(sample, median - reach, median + reach);
    return samples;
}

double mean_of(const std::vector<double>& samples) {
    return std::reduce(samples.begin(), samples.end()) / static_cast<double>(samples.size());
}

double standard_error_of(const std::vector<double>& samples) {
    const double mean = mean_of(samples);
    double squares = 0;
    for (const double sample : samples) squares += (sample - mean) * (sample - mean);
    return std::sqrt(squares / static_cast<double>(samples.size() * (samples.size() - 1)));
}

double evidence_against(double value, const std::vector<double>& samples) {
    const auto squares_about = [&](double centre) {
        double sum = 1e-12;  // so that equal samples divide
        for (const double sample : samples) sum += (sample - centre) * (sample - centre);
        return sum;
    };
    return static_cast<double>(samples.size() - 1) / 2 *
           std::log(squares_about(value) / squares_about(mean_of(samples)));
}

}  // namespace evokernel
