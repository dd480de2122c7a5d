#include "tiling/template_keys.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <stdexcept>

#include "core/backend/ascend/emulator/host/registry.h"

namespace evokernel_host {
namespace {

using Parameters = std::vector<TemplateValues>;
using Numbers = std::vector<uint64_t>;

constexpr std::size_t kMostInstances = 1 << 14;

Parameters& declared() {
    static Parameters parameters;
    return parameters;
}

std::vector<Parameters>& selected() {
    static std::vector<Parameters> selections;
    return selections;
}

/// An Unsigned lists its values, or a count of ranges with the ends of each, or those and then more values.
Numbers values_of(const TemplateValues& parameter) {
    const auto& given = parameter.values;
    if (parameter.kind != TemplateValues::Unsigned) return given;
    const bool is_list = given.at(0) == 1;
    const std::size_t rest = is_list ? 1 : 2 + 2 * given.at(1);
    Numbers values;
    for (std::size_t at = 2; at < rest; at += 2) {
        for (auto value = given.at(at); value <= given.at(at + 1) && values.size() < kMostInstances; ++value)
            values.push_back(value);
    }
    values.insert(values.end(), given.begin() + static_cast<std::ptrdiff_t>(rest), given.end());
    return values;
}

Numbers allowed_by(const Parameters& selection, const TemplateValues& parameter) {
    const auto own = std::ranges::find(selection, std::string_view(parameter.name), &TemplateValues::name);
    return values_of(own == selection.end() ? parameter : *own);
}

/// The first parameter has the lowest bits. An Unsigned gives its value's place in the declaration.
uint64_t encoded(const Numbers& arguments) {
    uint64_t key = 0;
    for (auto index = arguments.size(); index-- > 0;) {
        const auto& parameter = declared()[index];
        const auto values = values_of(parameter);
        const auto place =
            static_cast<uint64_t>(std::ranges::find(values, arguments[index]) - values.begin());
        key = key << parameter.bits | (parameter.kind == TemplateValues::Unsigned ? place : arguments[index]);
    }
    return key;
}

std::vector<Numbers> instances_of(const Parameters& selection) {
    std::vector<Numbers> instances(1);
    for (const auto& parameter : declared()) {
        std::vector<Numbers> longer;
        for (const auto& start : instances) {
            for (const auto value : allowed_by(selection, parameter))
                longer.emplace_back(start).push_back(value);
        }
        if (longer.size() > kMostInstances)
            throw std::runtime_error("ASCENDC_TPL_SEL selects too many kernels");
        instances = std::move(longer);
    }
    return instances;
}

}  // namespace

bool declare_template(std::initializer_list<TemplateValues> parameters) {
    declared() = parameters;
    return true;
}

bool select_templates(std::initializer_list<std::initializer_list<TemplateValues>> selections) {
    selected().assign(selections.begin(), selections.end());
    return true;
}

uint64_t template_key(const Numbers& arguments) {
    for (const auto& selection : selected()) {
        if (std::ranges::count(instances_of(selection), arguments) > 0) return encoded(arguments);
    }
    return ~uint64_t{0};
}

nlohmann::json describe_templates() {
    auto all = nlohmann::json::array();
    for (const auto& selection : selected()) {
        const auto type = std::ranges::find(selection, TemplateValues::KernelType, &TemplateValues::kind);
        for (const auto& arguments : instances_of(selection)) {
            nlohmann::json instance{{"key", encoded(arguments)}};
            if (type != selection.end()) instance["kernel_type"] = type->values.at(0);
            for (std::size_t index = 0; index < arguments.size(); ++index) {
                const auto kind = declared()[index].kind;
                const auto value = arguments[index];
                if (kind == TemplateValues::SharedKernelType) instance["kernel_type"] = value;
                auto& written = instance["arguments"].emplace_back(value);
                if (kind == TemplateValues::Type) written = torch_name(static_cast<ge::DataType>(value));
            }
            all.push_back(std::move(instance));
        }
    }
    return all;
}

}  // namespace evokernel_host
