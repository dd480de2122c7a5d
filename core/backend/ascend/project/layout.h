#pragma once

#include <functional>
#include <vector>

#include "core/domain/source.h"

namespace evokernel {

constexpr std::string_view kWiringFile = "wiring.json";

/// What each of an operator project's files is for. Paths are keys of `files`; a part that is absent is
/// empty.
struct ProjectLayout {
    explicit ProjectLayout(ProjectFiles project);

    enum class Part { Host, Device, Binding };

    /// The files that a part is built from, so that a change to one part does not build the others again.
    ProjectFiles files_of(Part part) const;

    ProjectFiles files;
    std::string root;  ///< the folder that holds op_host and op_kernel, with its slash
    std::vector<std::string> host_sources;
    std::vector<std::string> device_files;  ///< headers too
    std::vector<std::string> binding_sources;
    std::string model;
    std::string wiring;

    /// The -D, -U and -I options of the project's own CMake files. No other option is taken from them.
    std::vector<std::string> host_options;
    std::vector<std::string> device_options;
};

/// The folders that hold an op_host or an op_kernel.
std::vector<std::string> project_roots(const ProjectFiles& files);

/// The one of the sorted `paths` that the file `from` means by `name`; empty if none, or if it is one of
/// CANN's.
std::string find_included(const std::vector<std::string>& paths, const std::string& from,
                          const std::string& name);

/// Calls `find(from, name)` for each include of the `pending` files, and of those that it finds.
void follow_includes(std::vector<std::string> pending,
                     const std::function<std::string(const std::string&)>& read,
                     const std::function<std::string(const std::string&, const std::string&)>& find);

bool is_header(const std::string& path);
bool is_cpp_source(const std::string& path);
inline bool is_cpp(const std::string& path) { return is_cpp_source(path) || is_header(path); }
bool is_binding(std::string_view source);
bool defines_model(std::string_view source);

}  // namespace evokernel
