#include "core/domain/source.h"

#include "core/base/text.h"

namespace evokernel {
namespace {

std::string contained_path(std::string_view path) {
    std::vector<std::string> parts;
    for (const auto part : split(trim(path), '/')) {
        if (part.empty() || part == "." || part == "..") continue;
        parts.push_back(part == ".git" ? "_git" : printable(part));
    }
    return parts.empty() ? "unnamed" : join(parts, "/");
}

}  // namespace

OperatorProject::OperatorProject(const ProjectFiles& files) {
    for (const auto& [path, content] : files) {
        text.append(kMarker).append(path).append("\n").append(content);
        if (!text.ends_with('\n')) text += '\n';
    }
}

std::optional<OperatorProject> OperatorProject::from_text(std::string_view text) {
    if (!text.starts_with(kMarker)) return std::nullopt;
    OperatorProject project{ProjectFiles()};
    project.text = text;
    return project;
}

ProjectFiles OperatorProject::files() const {
    ProjectFiles files;
    std::string* content = nullptr;
    for (std::string_view rest = text; !rest.empty();) {
        const auto line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
        rest.remove_prefix(line.size());
        if (line.starts_with(kMarker))
            content = &files[contained_path(line.substr(kMarker.size()))];
        else if (content != nullptr)
            content->append(line);
    }
    return files;
}

Source Source::from_text(std::string text) {
    if (auto project = OperatorProject::from_text(text)) return *std::move(project);
    return NativeFile{std::move(text)};
}

const std::string& Source::text() const {
    return std::visit([](const auto& form) -> const std::string& { return form.text; }, form_);
}

ProjectFiles Source::files(const std::string& name) const {
    return project() != nullptr ? project()->files() : ProjectFiles{{name, text()}};
}

Source Source::with_files(const ProjectFiles& edited) const {
    if (project() != nullptr) return OperatorProject(edited);
    return NativeFile{edited.begin()->second};
}

}  // namespace evokernel
