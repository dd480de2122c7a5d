#include "core/compiler/lower/reducer.h"

namespace evokernel::compiler {

Reducer Reducer::over_dim(Call& call) {
    const auto source = call.tensor("self");
    return {call, source, call.axes("dim", source.rank())};
}

View Reducer::average(std::string_view purpose, const Expr& value) const {
    const auto sum = reduce(fmt::format("{}_sum", purpose), Reduction::Sum, value);
    const auto terms = number_of(count(), sum.shape, sum.type);
    return call.map(purpose, sum.shape, call.feeds_jump() ? sum.each() / terms : sum.each() * (1.0 / terms));
}

Moments Reducer::moments() const {
    const auto mean = average("mean", x());
    const auto centred = x() - at(mean);
    return {mean, average("variance", centred * centred)};
}

Moments Reducer::moments_by_parts(const Axes& inner) const {
    const auto parts = Reducer{call, source, inner}.moments();
    const Reducer whole{call, parts.mean, axes};
    const auto mean = whole.average("mean", whole.x());
    const auto centred = whole.x() - whole.at(mean);
    return {mean, whole.average("variance", parts.variance.each() + centred * centred)};
}

}  // namespace evokernel::compiler
