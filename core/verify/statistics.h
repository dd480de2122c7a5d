#pragma once

#include <cmath>
#include <functional>
#include <vector>

namespace evokernel {

/// A median with its 95% confidence interval, which assumes nothing of the distribution.
struct Estimate {
    double median = 0;
    double low = 0;
    double high = 0;
};

/// Under six samples, the interval is their whole range.
Estimate estimate(std::vector<double> samples);

/// The samples, with outliers pulled in to one and a half robust deviations from the median.
std::vector<double> winsorised(std::vector<double> samples);

double mean_of(const std::vector<double>& samples);

/// Of their mean.
double standard_error_of(const std::vector<double>& samples);

/// Of one item, exactly its value. `shares` has one for each item, and adds up to 1.
template <class Item, class Projection>
double geometric_mean(const std::vector<Item>& items, const std::vector<double>& shares,
                      Projection value_of) {
    double product = 1;
    for (std::size_t i = 0; i < items.size(); ++i)
        product *= std::pow(std::invoke(value_of, items[i]), shares.at(i));
    return product;
}

/// How far the samples speak against having a mean of `value`: the log of a likelihood ratio, which allows
/// for their unknown spread. About 2 is a 95% test, if it is made only once. One sample gives 0.
double evidence_against(double value, const std::vector<double>& samples);

}  // namespace evokernel
