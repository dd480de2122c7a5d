#include "core/backend/blanks.h"

#include "core/base/paths.h"

namespace evokernel {

std::string fill_blanks(const std::string& name, const Blanks& blanks) {
    const auto form = read_text_file(paths::resource("export/" + name + ".in"));
    std::string text;
    for (std::size_t at = 0; at < form.size(); ++at) {
        const auto end = form[at] == '@' ? form.find('@', at + 1) : std::string::npos;
        const auto blank =
            end == std::string::npos ? blanks.end() : blanks.find(form.substr(at + 1, end - at - 1));
        if (blank == blanks.end()) {
            text += form[at];
        } else {
            text += blank->second;
            at = end;
        }
    }
    return text;
}

}  // namespace evokernel
