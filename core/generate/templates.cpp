#include "core/generate/templates.h"

#include "core/base/paths.h"

namespace evokernel {

std::string fill_template(const std::string& name, const TemplateValues& values) {
    const auto file = paths::resource("prompts/" + name + ".md");
    const auto written = read_text_file(file);
    // As Mustache's own rules have it, a section's tag on a line of its own leaves no line behind. The break
    // moves into a comment, so that a mistake is still reported at its line.
    std::string text;
    for (const auto line : split(written, '\n')) {
        const bool is_tag =
            line.starts_with("{{") && line.find_first_of("#^/") == 2 && line.find("}}") + 2 == line.size();
        text.append(line).append(is_tag ? "{{!\n}}" : "\n");
    }
    return std::string(trim(render_template(text, file, values)));
}

}  // namespace evokernel
