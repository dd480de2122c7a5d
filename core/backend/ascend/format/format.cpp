#include "core/backend/ascend/format/format.h"

#include "core/backend/ascend/project/names.h"
#include "core/backend/language/blanks.h"

namespace evokernel {
namespace {

class AscendProjects final : public ProjectFormat {
public:
    std::string contract() const override { return "contract-ascend-project"; }

    Side side_of(std::string_view path) const override {
        if (contains(path, "op_kernel/")) return Side::Device;
        return contains(path, "op_host/") ? Side::Host : Side::Neither;
    }

    std::optional<OperatorProject> read(const fs::path& path) const override { return read_project(path); }

    std::optional<OperatorProject> from_script(std::string_view text) const override {
        return six_string_project(text);
    }

    std::string to_script(const OperatorProject& project) const override {
        return six_string_text(ProjectLayout(project.files()));
    }

    std::string departure_from(const Source& original, const Source& changed) const override {
        return departure_from_project(original, changed);
    }

    OperatorProject from_native(const Tools& tools, const Problem& problem,
                                const std::string& source) const override {
        return OperatorProject(project_from_native(tools, problem, source));
    }

    ProjectFiles export_files(const OperatorProject& project, const std::string& script,
                              Blanks blanks) const override {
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
};

}  // namespace

const ProjectFormat& ascend_projects() {
    static const AscendProjects kFormat;
    return kFormat;
}

}  // namespace evokernel
