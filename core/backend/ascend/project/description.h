#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace evokernel {

/// A tiling structure, or one member of one.
struct TilingMember {
    std::string name;
    std::string type;       ///< in C++
    std::size_t count = 0;  ///< 0 unless it is an array
    std::string file;       ///< that defines its type, if that is a structure
    std::vector<TilingMember> members;
};

struct OperatorDescription {
    struct Form {
        std::string type;  ///< as PyTorch names it
        int format = 0;
    };

    std::string type;
    std::vector<std::string> tensors;         ///< the inputs, then the outputs
    std::vector<std::vector<Form>> variants;  ///< each has a form for every tensor
    std::vector<std::string> chips;
    bool has_tiling = false;
    bool writes_shapes = false;  ///< to one more tensor, after the outputs
};

/// One instance of a kernel that is a template.
struct TemplateInstance {
    std::uint64_t key = 0;
    std::string arguments;  ///< in C++
    int kernel_type = -1;   ///< a KernelMetaType, if it is given one
};

/// What a project's host code registers. All names in it are plain identifiers.
struct HostDescription {
    /// From the answer of evokernel-operator-host.
    explicit HostDescription(std::string answer);

    std::string json;
    std::vector<OperatorDescription> operators;
    std::map<std::string, TilingMember> tilings;  ///< by operator, or by operator, underscore and key
    std::vector<TemplateInstance> templates;
};

/// Like the real tools, we compile a kernel once for each set of types and tiling key.
struct KernelChoice {
    std::size_t operator_index = 0;
    std::size_t variant = 0;
    std::uint64_t key = 0;

    /// The function that launches it.
    std::string symbol() const;
    auto operator<=>(const KernelChoice&) const = default;
};

}  // namespace evokernel
