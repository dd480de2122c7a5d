#include "core/generate/templates.h"

#include "core/base/paths.h"

namespace evokernel {

std::string fill_template(const std::string& name, const TemplateValues& values) {
    const auto file = paths::resource("prompts/" + name + ".md");
    return std::string(trim(render_template(read_text_file(file), file, values)));
}

}  // namespace evokernel
