#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace evokernel::report {

/// A figure with its 95% interval.
struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;
};

/// One number for each task. Seeds of one task are not independent, so they are averaged first.
using Sample = std::vector<double>;

double mean_of(const Sample& sample);

/// Interpolates between the two nearest of `sample`, which must not be empty.
double quantile(Sample sample, double share);

/// The mean of shares from 0 to 1, with Wilson's interval.
Estimate estimate_share(const Sample& shares);

/// These intervals come from drawing tasks again, always with the same seed.
Estimate estimate_mean(const Sample& sample);
Estimate estimate_geometric_mean(Sample sample);

/// The ratio of the means of two samples of the same tasks.
Estimate estimate_ratio(const Sample& numerators, const Sample& denominators);

}  // namespace evokernel::report
