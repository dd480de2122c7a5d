#include "core/domain/problem.h"

namespace evokernel {

std::int64_t Problem::bytes() const {
    std::int64_t total = 0;
    for (const auto& tensor : inputs) total += tensor.bytes();
    for (const auto& tensor : outputs) total += tensor.bytes();
    return total;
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
