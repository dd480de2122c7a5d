#include <algorithm>
#include <set>

#include "core/backend/ascend/format/format.h"
#include "core/backend/ascend/format/repository.h"
#include "core/backend/ascend/project/layout.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

constexpr int kDeepest = 8;

/// What the project generator and its builds leave there, and the programs that call an operator.
bool is_beside_the_point(const std::string& folder) {
    static const std::set<std::string> names{"build",     "build_out", "cmake",
                                             "framework", "scripts",   "__pycache__"};
    return folder.starts_with('.') || names.contains(folder) || contains(folder, "Invocation");
}

bool belongs_to_project(const fs::path& file, const fs::path& relative) {
    const auto name = file.filename().string();
    const bool is_operator_code = std::ranges::any_of(relative.parent_path(), [](const fs::path& part) {
        return part == "op_host" || part == "op_kernel";
    });
    if (is_header(name)) return name != "pytorch_npu_helper.hpp";  // ours stands in for it
    if (is_operator_code) return is_cpp_source(name) || name == "CMakeLists.txt";
    if (file.extension() == ".json")
        return name == kWiringFile || (!relative.has_parent_path() && name != "CMakePresets.json");
    if (is_cpp_source(name)) return is_binding(read_text_file(file));
    return file.extension() == ".py" && defines_model(read_text_file(file));
}

ProjectFiles read_folder(const fs::path& folder) {
    ProjectFiles files;
    std::size_t bytes = 0;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied);
    for (; entry != end(entry); ++entry) {
        const auto relative = entry->path().lexically_relative(folder);
        if (entry.depth() >= kDeepest || is_beside_the_point(relative.filename()))
            entry.disable_recursion_pending();
        if (!entry->is_regular_file() || !belongs_to_project(entry->path(), relative)) continue;
        bytes += (files[relative] = read_text_file(entry->path())).size();
        if (bytes > kTextFileLimit) {
            throw InputError("{}: its sources are over {}; name the folder of one operator project",
                             folder.string(), format_bytes(kTextFileLimit));
        }
    }
    // A project's own tests may be laid out as projects too.
    if (const auto all = project_roots(files); !all.empty() && all.front().empty()) {
        for (const auto& inner : std::span(all).subspan(1))
            std::erase_if(files, [&](const auto& file) { return file.first.starts_with(inner); });
    }
    const auto roots = project_roots(files);
    if (roots.empty())
        throw InputError("{}: an operator project has its sources in op_host and op_kernel", folder.string());
    if (roots.size() > 1)
        throw InputError("{} holds {} operator projects; name one of: {}", folder.string(), roots.size(),
                         join(roots, ", "));
    return files;
}

}  // namespace

std::optional<OperatorProject> read_project(const fs::path& path) {
    if (fs::is_directory(path)) return OperatorProject(with_shared_files(path, read_folder(path)));
    const fs::path name = lower_case(path.filename().string());
    if (is_cpp_source(name) || name.extension() == ".asc") return std::nullopt;
    const auto text = read_text_file(path);
    if (auto project = OperatorProject::from_text(text)) return project;
    if (auto project = six_string_project(text)) return project;
    if (name.extension() == ".py") {
        throw InputError(
            "{}: it is not a six-string file, which sets kernel_src and host_operator_src to string "
            "literals. "
            "The file is parsed and never run, so they cannot be computed",
            path.string());
    }
    return std::nullopt;
}

}  // namespace evokernel
