#include "core/domain/problem.h"

namespace evokernel {

std::int64_t Problem::bytes() const {
    std::int64_t total = 0;
    for (const auto& tensor : inputs) total += tensor.bytes();
    for (const auto& tensor : outputs) total += tensor.role == TensorRole::ChangedBuffer ? 0 : tensor.bytes();
    return total;
}

std::optional<std::size_t> Problem::input_under(const TensorSpec& output) const {
    if (output.role != TensorRole::ChangedBuffer) return std::nullopt;
    const auto is_it = [&](const auto& input) {
        return input.role == TensorRole::Weight && input.name == output.name;
    };
    return std::ranges::find_if(inputs, is_it) - inputs.begin();
}

std::string Problem::describe_sizes() const {
    std::vector<std::string> parts;
    for (const auto& [name, value] : sizes) {
        if (const auto size = std::ranges::find(varying, name, &VaryingSize::name); size != varying.end()) {
            parts.push_back(fmt::format("{}={} to {}", name, size->values.front(), value));
            continue;
        }
        parts.push_back(fmt::format("{}={}", name, value));
        const auto written = written_sizes.find(name);
        if (written != written_sizes.end() && written->second != value) {
            parts.back() += fmt::format(" (written {})", written->second);
        }
    }
    return parts.empty() ? "as written" : join(parts, ", ");
}

}  // namespace evokernel
