#include "core/backend/ascend/project/header_names.h"

#include "core/backend/ascend/project/names.h"
#include "core/backend/source_rules.h"
#include "core/backend/target.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

constexpr auto kFolder = "evokernel_headers";

/// Empty if there is none.
std::string header_for(const std::string& name) {
    static const auto kWords = allow_list("ascend-emu-header-names");
    std::string ours;
    for (const auto& word : kWords) {
        if (word.ends_with(':'))
            ours = word.substr(0, word.size() - 1);
        else if (!contains(name, "..") && matches_any({word}, name))
            return ours;
    }
    return "";
}

}  // namespace

bool is_stood_in_for(const std::string& name) {
    return !header_for(name).empty() ||
           (!contains(name, "..") && (fs::exists(paths::shared("emulator") / name) ||
                                      fs::exists(paths::shared("operator-host") / "include" / name)));
}

Words write_other_names(const fs::path& folder, const ProjectFiles& files) {
    for (const auto& [path, text] : files) {
        for (const auto& name : included_names(text)) {
            if (const auto ours = header_for(name); !ours.empty())
                write_file(folder / kFolder / name, fmt::format("#include <{}>\n", ours));
        }
    }
    return {"-idirafter", kFolder};
}

}  // namespace evokernel
