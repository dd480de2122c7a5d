#include "core/service/saved_wishes.h"

#include <nlohmann/json.hpp>

#include "core/domain/json.h"

namespace evokernel {
namespace {

constexpr auto kWishesFile = "wishes.json";

}  // namespace

std::map<std::string, TaskWishes> load_wishes(const fs::path& workspace, const EventSink& tell) try {
    std::map<std::string, TaskWishes> all;
    if (!fs::exists(workspace / kWishesFile)) return all;
    for (const auto& [problem, wishes] :
         parse_input(read_file(workspace / kWishesFile)).get<Json::object_t>())
        all[problem] = decode<TaskWishes>(wishes);
    return all;
} catch (const Json::exception& error) {
    const auto kept = (workspace / kWishesFile).string() + ".damaged";
    std::error_code read_only;
    fs::rename(workspace / kWishesFile, kept, read_only);
    tell(events::Note{
        fmt::format("the tasks' own budgets, notes and frozen parts cannot be read, and are kept in {}: {}",
                    kept, error.what())});
    return {};
}

void save_wishes(const fs::path& workspace, const std::string& problem, const TaskWishes& wishes,
                 const EventSink& tell) {
    auto all = load_wishes(workspace, tell);
    all[problem] = wishes;
    auto stored = Json::object();
    for (const auto& [id, each] : all) {
        if (each != TaskWishes()) stored[id] = encode(each);
    }
    write_file(workspace / kWishesFile, dump(stored, 2) + "\n");
}

}  // namespace evokernel
