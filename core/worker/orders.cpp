#include "core/worker/orders.h"

#include <nlohmann/json.hpp>

namespace evokernel {
namespace {

Json order_about(const char* action, const Problem& problem, const std::string& device) {
    return {{"action", action}, {"target", problem.target}, {"problem", encode(problem)}, {"device", device}};
}

}  // namespace

Json order_to_load(const TaskSource& task, const TaskOptions& options, const std::string& device) {
    const Problem asked{.target = options.target,
                        .task = task,
                        .sizes = options.overrides,
                        .dtype = options.dtype,
                        .eval = options.eval,
                        .chip = options.chip,
                        .varying = options.varying};
    auto order = order_about("load", asked, device);
    order["fit"] = name_of(options.fit.value_or(find_target(options.target).default_fit));
    return order;
}

TaskOptions options_in(const Json& order) {
    const auto asked = decode<Problem>(order.at("problem"));
    return {.target = asked.target,
            .fit = parse_name<Fit>(order.at("fit").get<std::string>()),
            .overrides = asked.sizes,
            .dtype = asked.dtype,
            .eval = asked.eval,
            .chip = asked.chip,
            .varying = asked.varying};
}

Json order_to_verify(const Problem& problem, const Source& source, const CheckSettings& settings,
                     const std::optional<Rival>& rival, Emulation emulation) {
    auto device = problem.hardware ? problem.hardware->name : "";
    if (rival && rival->latency.kind == LatencyKind::Measured) device = rival->latency.device;
    auto order = order_about("verify", problem, device);
    order.update(
        {{"source", source.text()}, {"settings", encode(settings)}, {"emulation", name_of(emulation)}});
    if (rival) order["rival"] = {{"source", rival->source.text()}, {"latency", encode(rival->latency)}};
    return order;
}

std::optional<Rival> rival_in(const Json& order) {
    if (!order.contains("rival")) return std::nullopt;
    return Rival{Source::from_text(order["rival"].at("source")),
                 decode<Latency>(order["rival"].at("latency"))};
}

Json order_to_compare(const Problem& problem, const Source& source, const CheckSettings& settings,
                      bool compile, const std::vector<TaskSource>& others, const std::string& device) {
    auto order = order_about("compare", problem, device);
    order.update({{"source", source.text()},
                  {"settings", encode(settings)},
                  {"compile", compile},
                  {"others", Json::array()}});
    for (const auto& other : others) order["others"].push_back(encode(other));
    return order;
}

Json order_to_check(const std::string& target) { return {{"action", "check"}, {"target", target}}; }

}  // namespace evokernel
