#pragma once

#include "core/base/error.h"
#include "core/base/templates.h"
#include "core/base/text.h"

namespace evokernel {

/// Fills the template resources/prompts/NAME.md, or the user's own of that name.
std::string fill_template(const std::string& name, const TemplateValues& values);

/// The value that shows a template's section, or hides it.
inline std::string yes_if(bool condition) { return condition ? "yes" : ""; }

/// `text` as a Markdown block, in a fence longer than any inside it.
inline std::string fenced(std::string_view text, std::string_view language = "") {
    std::string fence = "```";
    while (contains(text, fence)) fence += '`';
    return fmt::format("{0}{1}\n{2}\n{0}", fence, language, text.substr(0, text.find_last_not_of(" \n") + 1));
}

}  // namespace evokernel
