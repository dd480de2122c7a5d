#include "core/backend/ascend/npu_table.h"

#include <cstdlib>

namespace evokernel {
namespace {

std::vector<std::string_view> parts_of(std::string_view text, char separator) {
    auto parts = split(trim(text), separator);
    std::erase(parts, "");
    return parts;
}

}  // namespace

// A device has two lines: its id, chip and health, and then its bus address and the load of its cores. A
// second table lists processes, each after its device's id.
std::map<std::string, Npu> read_npu_table(std::string_view text) {
    std::map<std::string, Npu> devices;
    std::string id;
    bool lists_processes = false;
    for (const auto line : split(text, '\n')) {
        lists_processes = lists_processes || contains(line, "Process id");
        const auto cells = parts_of(line, '|');
        const auto words = cells.size() < 3 ? std::vector<std::string_view>{} : parts_of(cells[0], ' ');
        if (words.empty() || words[0].find_first_not_of("0123456789") != std::string_view::npos) continue;
        if (lists_processes) {
            if (const auto device = devices.find(std::string(words[0])); device != devices.end())
                device->second.load.processes.emplace(trim(cells[1]));
        } else if (contains(cells[1], ":") && !id.empty()) {
            devices[id].load.percent = std::strtod(std::string(cells[2]).c_str(), nullptr);
        } else if (words.size() > 1) {
            id = words[0];
            devices[id] = {std::string(words[1]), std::string(trim(cells[1]))};
        }
    }
    return devices;
}

}  // namespace evokernel
