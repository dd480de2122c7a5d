#include <set>

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/records/memory_files.h"
#include "core/task/task_files.h"

namespace evokernel::cli {
namespace {

struct PackFlags {
    std::string file;
    std::vector<std::string> without;
    bool only_recipes = false;
};

/// A slip here would leak a test task's answer into the pack, so a name that means nothing is refused.
std::set<std::string> task_names(const std::vector<std::string>& given, const Records& records) {
    std::set<std::string> known;
    for (const auto& item : records.memory().items()) known.insert(item.task);
    for (const auto& record : records.outlines()) known.insert(record.problem.task.name);
    for (const auto& sample : sample_names()) known.insert(sample);
    known.erase("");
    std::set<std::string> names;
    for (const auto& name : given) {
        if (known.contains(name)) {
            names.insert(name);
            continue;
        }
        if (!fs::exists(name)) {
            throw InputError("--without {}: there is no such task, file or folder. The tasks are: {}", name,
                             abridge(join({known.begin(), known.end()}, ", "), 2000));
        }
        for (const auto& file : find_task_files(name)) {
            names.insert(file.stem());
            const auto text = read_text_file(file);
            for (const auto& record : records.outlines()) {
                if (record.problem.task.text == text) names.insert(record.problem.task.name);
            }
        }
    }
    return names;
}

ExitStatus memory_export(const Arguments& arguments, const PackFlags& flags) {
    const auto file = flags.file.empty() ? arguments.output : flags.file;
    if (file.empty() || (!flags.file.empty() && !arguments.output.empty()))
        throw InputError("name one file to write the pack to");
    check_pack_file(file);
    const Records records(arguments.engine.workspace, Workspace::Access::Read);
    const auto without = task_names(flags.without, records);
    const auto pack =
        Pack::of(records.memory(), records.workspace().value_log(), [&](const MemoryItem& item) {
            return !without.contains(item.task) &&
                   (!flags.only_recipes || (item.kind == ItemKind::Practice && item.recipe)) &&
                   (arguments.targets.empty() ||
                    std::ranges::find_first_of(item.targets, arguments.targets) != item.targets.end());
        });

    return print_done(arguments,
                      {{"pack", file},
                       {"version", Pack::kVersion},
                       {"items", pack.items.size()},
                       {"updates", pack.updates.size()},
                       {"without", without}},
                      write_pack(pack, file));
}

ExitStatus memory_import(const Arguments& arguments, const PackFlags& flags) {
    if (!arguments.targets.empty())
        throw InputError("a pack is imported whole; give --target when you export it");
    const auto pack = Pack::read(flags.file);
    const auto borrowed = borrow_workspace(arguments);
    Records records(arguments.engine.workspace, Workspace::Access::Write);
    const auto [items, updates, message] = import_pack(records, pack);
    return print_done(arguments,
                      {{"items", items},
                       {"known_items", pack.items.size() - items},
                       {"updates", updates},
                       {"skipped_updates", pack.updates.size() - updates}},
                      message);
}

}  // namespace

void declare_memory_packs(Command& memory) {
    const auto flags = std::make_shared<PackFlags>();
    memory.add("export", "Write the memory and its values to a pack", memory_export, flags)
        .text("PACK", "", flags->file, "The file to write")
        .text("-o,--output", "PACK", memory.arguments().output, "The same")
        .list("--without", "TASK", flags->without,
              "Leave out what was learned on a task, or on a folder of them")
        .flag("--recipes", flags->only_recipes, "Only the practices that have a recipe");
    memory.add("import", "Add a pack's items and values", memory_import, flags)
        .text("PACK", "", flags->file, "The file to read", Command::Required);
}

}  // namespace evokernel::cli
