#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/base/mapped.h"
#include "core/base/spelling.h"
#include "core/memory/documents.h"
#include "core/memory/seed_memory.h"

namespace evokernel::cli {
namespace {

Json row_json(const MemoryRow& row) {
    return {{"item", row.item.id},
            {"kind", name_of(row.item.kind)},
            {"title", row.item.title},
            {"q1", row.drafting.q},
            {"q2", row.refining.q},
            {"visits", row.visits()},
            {"steering", name_of(row.item.steering_for({.target = row.target}))},
            {"exceptions", mapped(row.item.exceptions, encode<SteeringRule>)}};
}

struct SearchFlags {
    std::string text;
    std::vector<std::string> tags;
    std::vector<ItemKind> kinds{ItemKind::Api, ItemKind::Experience, ItemKind::Trace, ItemKind::Practice};
    std::size_t count = 10;
};

/// Prints items with their values, and with their similarity if an embedder is named.
void print_items(const std::vector<Match>& matches, const Records& records, const std::string& target,
                 Json about, bool as_json) {
    const bool is_ranked = about.contains("embedder");
    about.update({{"target", target}, {"items", Json::array()}});
    std::vector<std::vector<std::string>> table{{"Item", "Kind", "Q1", "Q2", "Visits", "", "Title"}};
    if (is_ranked) table.back().insert(table.back().begin(), "Similarity");
    for (const auto& [item, position, similarity, is_steered] : matches) {
        const auto row = records.memory_row(*item, target);
        about["items"].push_back(row_json(row));
        table.push_back({item->id, std::string(name_of(item->kind)), fmt::format("{:+.3f}", row.drafting.q),
                         fmt::format("{:+.3f}", row.refining.q), std::to_string(row.visits()),
                         item->describe_steering(), item->title});
        if (!is_ranked) continue;
        about["items"].back()["similarity"] = similarity;
        table.back().insert(table.back().begin(), fmt::format("{:.2f}", similarity));
    }
    if (as_json) return print_json(about);
    print_line(fmt::format("Memory for {}{}\n", target,
                           is_ranked ? "; embedder: " + about.value("embedder", "") : ""));
    if (matches.empty()) return print_line("Nothing matches.");
    print_table(table);
}

ExitStatus memory_list(const Arguments& arguments, const SearchFlags& flags) {
    const Records records(arguments.engine.workspace, Workspace::Access::Read);
    const auto target = arguments.target_or(records.workspace().settings().target);
    std::vector<Match> listed;
    for (const auto& item : records.memory().items()) {
        if (item.serves(target) && std::ranges::count(flags.kinds, item.kind) > 0) listed.push_back({&item});
    }
    print_items(listed, records, target, Json::object(), arguments.json);
    return ExitStatus::Done;
}

ExitStatus memory_search(const Arguments& arguments, const SearchFlags& flags) {
    if (trim(flags.text).empty()) throw InputError("give some text to search for");
    Progress progress;
    const Records records(arguments.engine.workspace, Workspace::Access::Read,
                          {arguments.stop, [&](auto text) { progress.note(text); },
                           [&](auto text) { progress.set_activity(text); }});
    const auto& memory = records.memory();
    const auto target = arguments.target_or(records.workspace().settings().target);
    auto matches = memory.match(memory.now(), {target, flags.kinds}, flags.tags, flags.text);
    // A lone item is no more similar than the mean, and is still the best there is.
    if (matches.size() > 1) std::erase_if(matches, [](const Match& match) { return match.similarity <= 0; });
    std::ranges::sort(matches, Match::ranks_above);
    matches.resize(std::min(matches.size(), flags.count));
    progress.set_activity("");
    print_items(matches, records, target, {{"embedder", memory.embedder()}}, arguments.json);
    return ExitStatus::Done;
}

ExitStatus memory_embed(const Arguments& arguments) {
    Progress progress;
    const Records records(arguments.engine.workspace, Workspace::Access::Read,
                          {arguments.stop, [&](auto text) { progress.note(text); },
                           [&](auto text) { progress.set_activity(text); }});
    const auto& memory = records.memory();
    memory.embed_all();
    progress.set_activity("");
    if (memory.embedder() == "none") throw InputError("there is no embedder, so memory is searched by words");
    return print_done(arguments, {{"embedder", memory.embedder()}, {"items", memory.items().size()}},
                      fmt::format("All {} items are embedded", memory.items().size()));
}

InputError no_such_item(const std::string& id) {
    return InputError("there is no memory item '{}'; `evokernel memory list` names them", id);
}

void print_item(const MemoryRow& row, const std::vector<std::string>& merged) {
    const auto& item = row.item;
    print_line(fmt::format("{}\n{} {}, from {}, {}\nOn {}: Q1 {:+.3f}, Q2 {:+.3f}, visits {}", item.title,
                           name_of(item.kind), item.id, item.origin,
                           item.is_steered() ? item.describe_steering() : "free", row.target, row.drafting.q,
                           row.refining.q, row.visits()));
    const std::vector<std::pair<const char*, std::string>> facts{
        {"Task", item.task},
        {"Author", item.author},
        {"Reached", item.reached ? item.reached->in_words() : ""},
        {"Met again in", join(merged, ", ")},
        {"Tags", join(item.tags, ", ")},
        {"Names", join(item.names, ", ")},
        {"Category", item.category},
        {"Recipe", item.recipe ? dump(encode(item)["recipe"]) : ""}};
    for (const auto& [label, fact] : facts) {
        if (!fact.empty()) print_line(fmt::format("{}: {}", label, fact));
    }
    print_line("\n" + item.text);
    if (!item.code.empty()) print_line("\n" + item.code);
}

ExitStatus memory_show(const Arguments& arguments) {
    const Records records(arguments.engine.workspace, Workspace::Access::Read);
    const auto& memory = records.memory();
    const auto* item = memory.find(arguments.item);
    if (item == nullptr) throw no_such_item(arguments.item);
    // An imported item may be for a target that this release lacks.
    const auto& usual = records.workspace().settings().target;
    const auto own = item->serves(usual) || item->targets.empty() ? usual : item->targets.front();
    const auto row = records.memory_row(*item, arguments.targets.empty() ? own : arguments.target_or(own));
    std::vector<std::string> merged;
    for (const auto& sighting : memory.merges()) {
        if (&memory.items()[sighting.position] == item) merged.push_back(sighting.origin);
    }
    if (arguments.json) {
        auto object = encode(*item);
        object.erase("id");
        object.update(row_json(row));
        object.update({{"target", row.target}, {"merged", merged}});
        print_json(object);
    } else {
        print_item(row, merged);
    }
    return ExitStatus::Done;
}

/// The sections that `doc/NAME` stands for, or a document's origin.
std::vector<MemoryItem> sections_named(const std::string& name, std::vector<MemoryItem> items) {
    std::erase_if(items, [&](const MemoryItem& item) {
        const bool has_name = name.starts_with("doc/") && item.id.starts_with(name + "/");
        return !has_name && !(item.id.starts_with("doc/") && item.origin == name);
    });
    std::map<std::string, std::string> titles;
    for (const auto& item : items) titles.emplace(item.origin, item.title);
    if (titles.size() <= 1) return items;
    std::string choices;
    for (const auto& [origin, title] : titles)
        choices += fmt::format("\n  '{}', which has \"{}\"", origin, title);
    throw InputError("{} documents are named {}. Name one of these instead:{}", titles.size(), name, choices);
}

/// A section that the user has edited is theirs, and goes only by its own name.
ExitStatus memory_remove(const Arguments& arguments) {
    const auto borrowed = borrow_workspace(arguments);
    Records records(arguments.engine.workspace, Workspace::Access::Write);
    const auto& name = arguments.item;
    std::vector<std::string> removed;
    std::vector<std::string> kept;
    auto stored = records.workspace().load_memory().items;
    if (const auto* item = records.memory().find(name)) {
        if (std::ranges::count(stored, name, &MemoryItem::id) == 0 || item->is_seed())
            throw InputError("{} is read from the seed memory's files; ban it instead", name);
        removed.push_back(name);
    } else {
        for (const auto& section : sections_named(name, std::move(stored)))
            (is_edited_section(*records.memory().find(section.id)) ? kept : removed).push_back(section.id);
    }
    if (removed.empty() && kept.empty()) throw no_such_item(name);
    records.store({.removed = removed});
    if (arguments.json) {
        print_json({{"removed", removed}, {"kept", kept}});
        return ExitStatus::Done;
    }
    if (!removed.empty()) print_line("Removed " + join(removed, ", "));
    if (!kept.empty())
        print_line("Kept what you edited, which goes only by its own name: " + join(kept, ", "));
    return ExitStatus::Done;
}

struct SteerFlags {
    Steering steering = Steering::Free;
    std::string task;
};

/// A task may be steered before its first run, so a name that is not here yet gets a remark and no refusal.
std::string remark_on(const std::string& task, const Records& records) {
    const auto names =
        mapped(records.outlines(), [](const ProblemRecord& each) { return each.problem.task.name; });
    if (task.empty() || names.empty() || std::ranges::count(names, task) > 0) return "";
    return fmt::format(". No task of that name is here yet; the nearest is {}", nearest_name(task, names));
}

ExitStatus memory_steer(const Arguments& arguments, const SteerFlags& flags) {
    const fs::path file = flags.task;
    const Reach reach{lower_case(file.extension().string()) == ".py" ? file.stem().string() : flags.task,
                      arguments.targets.empty() ? "" : arguments.target_or("")};
    const auto borrowed = borrow_workspace(arguments);
    Records records(arguments.engine.workspace, Workspace::Access::Write);
    records.steer(arguments.item, flags.steering, reach);
    return print_done(arguments,
                      {{"item", arguments.item},
                       {"steering", name_of(flags.steering)},
                       {"task", reach.task},
                       {"target", reach.target}},
                      fmt::format("{} is {}{}", arguments.item, reach.after(name_of(flags.steering)),
                                  remark_on(reach.task, records)));
}

}  // namespace

void declare_memory(Command& program) {
    auto memory = program.add_group("memory", "Read, steer, add to and share the memory");
    const auto add_item_command = [&](const char* name, const char* description,
                                      const Command::Action& action) {
        memory.add(name, description, action)
            .text("ITEM", "", program.arguments().item, "The item's name", Command::Required);
    };
    const auto add_steering = [&](const char* name, const char* description, Steering steering) {
        const auto flags = std::make_shared<SteerFlags>(SteerFlags{steering});
        memory.add(name, description, memory_steer, flags)
            .text("ITEM", "", program.arguments().item, "The item's name", Command::Required)
            .text("--task", "NAME", flags->task, "Only for this task; --target likewise");
    };
    const auto flags = std::make_shared<SearchFlags>();
    const auto add_listing = [&](const char* name, const char* description, auto list) {
        const auto set_kind = [flags](const std::string& kind) {
            flags->kinds = {parse_name<ItemKind>(kind)};
        };
        return memory.add(name, description, list, flags)
            .choice("--kind", names_of<ItemKind>(), set_kind, "Only items of this kind");
    };
    add_listing("list", "List the items with their values", memory_list);
    add_listing("search", "Find items by words and meaning", memory_search)
        .text("TEXT", "", flags->text, "A question, an error or a diagnosis", Command::Required)
        .list("--tag", "WORD", flags->tags, "An operator or a bottleneck to match too")
        .whole_number(
            "--count", 1, 100000,
            [flags](std::int64_t count) { flags->count = static_cast<std::size_t>(count); },
            "How many to show (default: 10)");
    memory.add("embed", "Embed now the items that searches would get to in time", memory_embed);
    add_item_command("show", "Show one item", memory_show);
    add_steering("pin", "Use an item wherever it applies", Steering::Pinned);
    add_steering("ban", "Never retrieve an item, and keep its steps out of new kernels", Steering::Banned);
    add_steering("free", "Undo a pin or a ban", Steering::Free);
    declare_memory_add(memory);
    add_item_command("remove", "Delete an item, or all of doc/NAME", memory_remove);
    declare_memory_packs(memory);
}

}  // namespace evokernel::cli
