#pragma once

#include <string>

#include "core/base/files.h"
#include "core/domain/method.h"

namespace evokernel {

/// The method of a workspace that sets nothing.
Method default_method();

/// A workspace's evokernel.toml. Nothing in it is a secret or can name a program.
struct Settings {
    std::string target = "ascend-emu";
    Method method = default_method();
    int pack_every = 500;  ///< attempts between packings of the history

    /// Throws InputError with the file, the line and what would be valid.
    static Settings read(const fs::path& file);

    /// A file that lists every setting at its default, commented out.
    static std::string template_text();
};

}  // namespace evokernel
