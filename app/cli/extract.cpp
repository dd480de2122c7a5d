#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/base/base64.h"
#include "core/task/oracle.h"
#include "core/task/task_files.h"

namespace evokernel::cli {
namespace {

constexpr std::size_t kDefaultCount = 3;

struct Choice {
    std::vector<std::string> names;
    std::optional<std::size_t> count;
};

std::string text_in(const Json& part, const char* key) { return part.at(key).get<std::string>(); }

std::vector<std::string> words_in(const Json& part, const char* key) {
    return part.at(key).get<std::vector<std::string>>();
}

/// Those that are named, and those with the most time of their own: a block's time is mostly its parts'.
std::vector<Json*> chosen_parts(Json& parts, const Choice& choice) {
    std::vector<Json*> chosen;
    for (auto& part : parts) {
        if (text_in(part, "failure").empty()) chosen.push_back(&part);
    }
    std::ranges::stable_sort(chosen, std::greater{},
                             [](Json* part) { return part->value("own_share", 0.0); });
    chosen.resize(std::min(chosen.size(), choice.count.value_or(choice.names.empty() ? kDefaultCount : 0)));
    for (const auto& name : choice.names) {
        const auto before = chosen.size();
        for (auto& part : parts) {
            if (text_in(part, "name") != name && text_in(part, "class") != name &&
                std::ranges::count(words_in(part, "paths"), name) == 0)
                continue;
            if (const auto failure = text_in(part, "failure"); !failure.empty())
                throw InputError("{} cannot be a task: {}", name, failure);
            chosen.push_back(&part);
        }
        if (chosen.size() == before)
            throw InputError("the model calls no submodule `{}`; without -o, this command lists them", name);
    }
    return chosen;
}

/// Writes all of the files, or none if one would replace a different one.
void write_new(const fs::path& folder, const std::map<std::string, std::string>& files) {
    for (const auto& [name, text] : files) {
        if (fs::exists(folder / name) && read_file(folder / name) != text &&
            read_text_file(folder / name) != text)
            throw InputError("{} exists, and differs; remove it, or name another folder",
                             (folder / name).string());
    }
    for (const auto& [name, text] : files) {
        if (!fs::exists(folder / name)) write_file(folder / name, text);
    }
}

void write_tasks(const std::vector<Json*>& chosen, const TaskSource& model,
                 std::map<std::string, std::string> modules, const fs::path& folder) {
    std::map<std::string, std::string> files;
    bool imports_model = false;
    for (auto* part : chosen) {
        auto name = identifier_from(text_in(*part, "name"));
        while (modules.contains(name + ".py") || model.modules.contains(name + ".py")) name += "_task";
        const auto& text = files[name + ".py"] = text_in(*part, "text");
        imports_model = imports_model || std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
                            return line.starts_with("import ") && line != "import torch";
                        });
        (*part)["file"] = folder / (name + ".py");
    }
    if (imports_model) files.merge(modules);
    write_new(folder, files);
}

/// What the model's file needs beside it in `folder`: what it uses of its modules, and the files passed to
/// it.
std::map<std::string, std::string> companions_of(const TaskSource& model, const fs::path& folder) {
    if (std::error_code ignored; fs::equivalent(folder, model.folder, ignored)) return {};
    auto files = model.modules;
    for (const auto& [names, base64] : model.files) {
        if (names.front().starts_with("../") || names.front().starts_with('/') ||
            names.front().starts_with("~/"))
            Progress().note(
                names.front() +
                " is not copied, since it is outside the model's folder; see that the tasks find it");
        else
            files[names.front()] = from_base64(base64);
    }
    return files;
}

void print_parts(const Json& listing) {
    std::vector<std::vector<std::string>> rows{
        {"Share", "Own", "Calls", "Name", "First at", "Inputs", "Task"}};
    for (const auto& part : listing.at("parts")) {
        const auto percent = [&](const char* key) {
            return fmt::format("{:.1f}%", 100 * part.value(key, 0.0));
        };
        const auto failure = text_in(part, "failure");
        rows.push_back({percent("share"), percent("own_share"), std::to_string(part.value("calls", 0)),
                        text_in(part, "name"), words_in(part, "paths").at(0),
                        join(words_in(part, "inputs"), ", "),
                        !failure.empty()            ? "none: " + failure
                        : part.at("file").is_null() ? ""
                                                    : text_in(part, "file")});
    }
    print_line(fmt::format("One call takes {}, measured in PyTorch eager on this machine's CPU.\n",
                           format_duration(listing.value("microseconds", 0.0))));
    print_table(rows);
}

ExitStatus extract(const Arguments& arguments, const Choice& choice) {
    if (arguments.output.empty() && (choice.count || !choice.names.empty()))
        throw InputError("--pick and --top choose what is written; name a folder for it with -o");
    const auto model = read_task(arguments.task_file(), arguments.task_options.passed);
    auto home = identifier_from(model.name) + "_modules";
    if (std::isdigit(static_cast<unsigned char>(home.front())) != 0) home.insert(0, "model_");
    const auto sandbox = Sandbox::detect(arguments.engine.allow_no_sandbox);
    const Progress progress;
    progress.set_activity("Profiling the model with PyTorch");
    auto listing = Oracle(sandbox, arguments.stop).list_parts(model, arguments.task_options, home);
    progress.set_activity("");

    auto& parts = listing.at("parts");
    if (parts.empty()) throw InputError("{}.py calls no submodule, so it is one task already", model.name);
    for (auto& part : parts) part["file"] = nullptr;
    if (!arguments.output.empty()) {
        auto modules = companions_of(model, arguments.output);
        modules[home + ".py"] = text_in(listing, "home");
        write_tasks(chosen_parts(parts, choice), model, std::move(modules), arguments.output);
    }
    listing.erase("home");
    for (auto& part : parts) part.erase("text");
    arguments.json ? print_json(listing) : print_parts(listing);
    return ExitStatus::Done;
}

}  // namespace

void declare_extract(Command& program) {
    const auto choice = std::make_shared<Choice>();
    program
        .add("extract", "List a model's submodules by their share of its time, and write them out as tasks",
             extract, choice)
        .task()
        .text("-o,--output", "DIR", program.arguments().output, "The folder to write tasks to")
        .list("--pick", "NAME", choice->names,
              "Write this one: a name in the list, a class or a submodule's path")
        .whole_number(
            "--top", 1, 10000,
            [choice](std::int64_t count) { choice->count = static_cast<std::size_t>(count); },
            "Write those with the most time of their own (default: 3)")
        .sandbox_flag()
        .model_flags();
}

}  // namespace evokernel::cli
