#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/backend/ascend/format/format.h"
#include "core/backend/ascend/project/names.h"
#include "core/base/files.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

using Paths = std::vector<std::string>;

std::string python_literal(const std::string& text) {
    if (!contains(text, R"(""")") && !text.ends_with('\\') && !text.ends_with('"'))
        return R"(r""")" + text + R"(""")";
    return R"(""")" + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + R"(""")";
}

/// One of the six strings, made of several files.
class Amalgam {
public:
    /// The file at `kept` stays an include, under the name `kept_as`.
    Amalgam(const ProjectFiles& files, std::string kept, std::string kept_as)
        : files_(files), kept_(std::move(kept)), kept_as_(std::move(kept_as)) {}

    std::string of(const Paths& paths, const std::vector<std::string>& options = {}) && {
        for (const auto& option : options) {
            const auto equals = std::min(option.find('='), option.size());
            if (option.starts_with("-U")) text_ += fmt::format("#undef {}\n", option.substr(2));
            if (option.starts_with("-D"))
                text_ += fmt::format("#define {} {}\n", option.substr(2, equals - 2),
                                     equals < option.size() ? option.substr(equals + 1) : "1");
        }
        for (const auto& path : paths) paste(path);
        return std::move(text_);
    }

private:
    /// The project's file that `line` of the file `from` includes, if it includes one.
    std::string included_by(std::string_view line, const std::string& from) const {
        const auto names = included_names(line);
        if (names.empty()) return "";
        std::string beside = (fs::path(from).parent_path() / names.front()).lexically_normal();
        if (files_.contains(beside)) return beside;
        const auto found = std::ranges::find_if(
            files_, [&](const auto& file) { return ("/" + file.first).ends_with("/" + names.front()); });
        return found == files_.end() ? "" : found->first;
    }

    void paste(const std::string& path) {
        if (!files_.contains(path) || !pasted_.insert(path).second) return;
        for (std::string_view rest = files_.at(path); !rest.empty();) {
            const auto line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
            rest.remove_prefix(line.size());
            const auto included = trim(line).starts_with('#') ? included_by(line, path) : "";
            if (included.empty())
                text_ += line;
            else if (included == kept_)
                text_ += fmt::format("#include \"{}\"\n", kept_as_);
            else
                paste(included);
        }
    }

    const ProjectFiles& files_;
    std::string kept_;
    std::string kept_as_;
    std::set<std::string> pasted_;
    std::string text_;
};

/// The name in the project's first OP_ADD.
std::string operator_type_of(const ProjectLayout& layout) {
    for (const auto& path : layout.host_sources) {
        const auto added = macro_arguments(layout.files.at(path), "OP_ADD");
        if (!added.empty()) return identifier_from(added.front().substr(0, added.front().find(',')));
    }
    return "Operator";
}

/// The JSON file that msopgen starts from; empty if the project has none.
std::string description_file_of(const ProjectLayout& layout) {
    const auto found = std::ranges::find_if(layout.files, [&](const auto& file) {
        return file.first.ends_with(".json") && file.first != layout.wiring &&
               contains(file.second, "\"op\"");
    });
    return found == layout.files.end() ? "" : found->first;
}

}  // namespace

std::string six_string_text(const OperatorProject& project) {
    const ProjectLayout layout(project.files());
    const auto& files = layout.files;
    const auto text_of = [&](const std::string& path) { return path.empty() ? "" : files.at(path); };
    const auto found = std::ranges::find_if(files, [](const auto& file) {
        return is_header(file.first) && contains(file.second, "BEGIN_TILING_DATA_DEF");
    });
    const auto tiling = found == files.end() ? "" : found->first;
    const auto header = snake_case(operator_type_of(layout)) + "_tiling.h";
    auto kernels = layout.device_files;
    std::erase_if(kernels, [](const std::string& path) { return !is_cpp_source(path); });

    const std::vector<std::pair<std::string, std::string>> strings{
        {"project_json_src", text_of(description_file_of(layout))},
        {"host_tiling_src", Amalgam(files, "", "").of({tiling})},
        {"host_operator_src", Amalgam(files, tiling, header).of(layout.host_sources, layout.host_options)},
        {"kernel_src", Amalgam(files, "", "").of(kernels, layout.device_options)},
        {"python_bind_src", Amalgam(files, "", "").of(layout.binding_sources)},
        {"model_src", text_of(layout.model)}};
    std::vector<std::string> assignments;
    assignments.reserve(strings.size());
    for (const auto& [name, text] : strings)
        assignments.push_back(fmt::format("{} = {}\n", name, python_literal(text)));
    return join(assignments, "\n");
}

ProjectFiles project_export(const OperatorProject& project, const std::string& script, Blanks blanks) {
    const ProjectLayout layout(project.files());
    auto files = layout.files;
    const auto type = operator_type_of(layout);
    const auto description = description_file_of(layout);
    blanks.insert({{"type", type},
                   {"root", layout.root},
                   {"description", description.empty() ? "YOUR_DESCRIPTION.json" : description},
                   {"six_strings", ""}});
    if (!script.empty()) {
        const auto name = snake_case(type) + ".txt";
        files[name] = script;
        blanks["six_strings"] = fmt::format("`{}` is the same project as a six-string file.", name);
    }
    files["README.md"] = fill_blanks("project/README.md", blanks);
    return files;
}

}  // namespace evokernel
