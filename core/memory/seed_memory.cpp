#include "core/memory/seed_memory.h"

#include "core/base/paths.h"
#include "core/base/toml.h"
#include "core/compiler/schedule/step.h"

namespace evokernel {
namespace {

std::string required_text(const toml::table& entry, std::string_view key) {
    if (!entry[key].is_string()) throw InputError("it needs a `{}`, in quotes", key);
    return entry[key].value_or(std::string());
}

std::string optional_text(const toml::table& entry, std::string_view key) {
    return entry.contains(key) ? required_text(entry, key) : "";
}

std::vector<std::string> words(const toml::table& entry, std::string_view key) {
    std::vector<std::string> list;
    const auto* array = entry[key].as_array();
    if (array == nullptr && entry.contains(key)) throw InputError("`{}` must be a list", key);
    for (std::size_t i = 0; array != nullptr && i < array->size(); ++i)
        list.push_back((*array)[i].value_or(std::string()));
    return list;
}

std::string read_code(const toml::table& entry, const fs::path& folder) {
    if (!entry.contains("code_file")) return optional_text(entry, "code");
    if (entry.contains("code")) throw InputError("it has both `code` and `code_file`");
    return read_text_file(folder / required_text(entry, "code_file"));
}

void check_keys(const toml::table& entry) {
    static const std::vector<std::string> keys{
        "id",    "kind",     "targets",         "title",          "text",   "tags",
        "needs", "steps",    "tunes_constants", "takes_step_out", "code",   "code_file",
        "names", "category", "in_bundle",       "task",           "author", "wanted_for"};
    if (entry.contains("sets"))
        throw InputError(
            "a recipe now has `steps` in place of `sets`. docs/changelog.md has the step for each knob, "
            "under \"Upgrading recipes\"");
    for (const auto& [key, value] : entry) {
        if (std::ranges::count(keys, key.str()) == 0)
            throw InputError("there is no key `{}`. The keys are: {}", key.str(), join(keys, ", "));
    }
    for (const auto* key : {"in_bundle", "tunes_constants", "takes_step_out"}) {
        if (entry.contains(key) && !entry[key].is_boolean())
            throw InputError("`{}` must be true or false", key);
    }
}

MemoryItem read_item(const toml::table& entry, const fs::path& file) {
    check_keys(entry);
    const bool is_bundled = file.parent_path() == paths::shared("resources") / "memory";
    MemoryItem item{.id = required_text(entry, "id"),
                    .kind = parse_name<ItemKind>(entry["kind"].value_or(std::string("practice"))),
                    .targets = words(entry, "targets"),
                    .title = required_text(entry, "title"),
                    .text = std::string(trim(required_text(entry, "text"))),
                    .tags = words(entry, "tags"),
                    .origin = is_bundled ? std::string(kSeedOrigin) : file.filename().string(),
                    .code = read_code(entry, file.parent_path()),
                    .names = words(entry, "names"),
                    .category = optional_text(entry, "category"),
                    .in_bundle = entry["in_bundle"].value_or(false),
                    .task = optional_text(entry, "task"),
                    .author = optional_text(entry, "author"),
                    .wanted_for = words(entry, "wanted_for")};
    const Recipe recipe{optional_text(entry, "steps"), words(entry, "needs"),
                        entry["tunes_constants"].value_or(false), entry["takes_step_out"].value_or(false)};
    if (entry.contains("steps") || recipe.tunes_constants || recipe.takes_step_out) item.recipe = recipe;
    try {
        if (item.recipe) compiler::read_steps(item.recipe->steps);
    } catch (const compiler::Unsupported& mistake) {
        throw InputError("in its steps, {}", mistake.what());
    }
    return item;
}

}  // namespace

std::vector<MemoryItem> read_items(const fs::path& file) {
    std::vector<MemoryItem> items;
    toml::source_index line = 1;
    const auto document = read_toml(file);
    try {
        if (!document["item"].is_array_of_tables()) throw InputError("it has no [[item]] tables");
        for (const auto& entry : *document["item"].as_array()) {
            line = entry.source().begin.line;
            items.push_back(read_item(*entry.as_table(), file));
        }
    } catch (const InputError& error) {
        throw InputError("{}:{}: {}", file.string(), line, error.what());
    }
    return items;
}

std::vector<MemoryItem> read_seed_memory() {
    std::vector<MemoryItem> items;
    for (const auto& file : paths::resources_in("memory")) {
        if (file.extension() == ".toml") std::ranges::move(read_items(file), std::back_inserter(items));
    }
    return items;
}

}  // namespace evokernel
