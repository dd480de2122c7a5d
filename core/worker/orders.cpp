#include "core/worker/orders.h"

#include <nlohmann/json.hpp>

namespace evokernel {

Order Order::to_load(const TaskSource& task, const TaskOptions& options, std::string device) {
    return {.action = Action::Load,
            .problem = {.target = options.target,
                        .task = task,
                        .sizes = options.overrides,
                        .dtype = options.dtype,
                        .eval = options.eval,
                        .chip = options.chip,
                        .varying = options.varying},
            .device = std::move(device),
            .fit = options.fit.value_or(find_target(options.target).default_fit)};
}

TaskOptions Order::options() const {
    auto options = problem.options_with(problem.sizes);
    options.fit = fit;
    return options;
}

Json Order::to_json() const {
    Json json{{"action", name_of(action)}, {"problem", encode(problem)},   {"device", device},
              {"source", source.text()},   {"settings", encode(settings)}, {"emulation", name_of(emulation)},
              {"compiles", compiles},      {"others", Json::array()},      {"fit", name_of(fit)}};
    if (rival) json["rival"] = {{"source", rival->source.text()}, {"latency", encode(rival->latency)}};
    for (const auto& other : others) json["others"].push_back(encode(other));
    return json;
}

Order Order::from_json(const Json& json) {
    Order order{.action = parse_name<Action>(json.value("action", "")),
                .problem = decode<Problem>(json.at("problem")),
                .device = json.at("device"),
                .source = Source::from_text(json.at("source")),
                .settings = decode<CheckSettings>(json.at("settings")),
                .emulation = parse_name<Emulation>(json.value("emulation", "")),
                .compiles = json.at("compiles"),
                .fit = parse_name<Fit>(json.value("fit", ""))};
    if (const auto rival = json.find("rival"); rival != json.end())
        order.rival = {Source::from_text(rival->at("source")), decode<Latency>(rival->at("latency"))};
    for (const auto& other : json.at("others")) order.others.push_back(decode<TaskSource>(other));
    return order;
}

Json Tried::to_json() const { return {{"verdict", encode(verdict)}, {"output", output}}; }

Tried Tried::from_json(const Json& json) { return {decode<Verdict>(json.at("verdict")), json.at("output")}; }

}  // namespace evokernel
