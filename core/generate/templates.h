#pragma once

#include <map>
#include <string>
#include <string_view>

namespace evokernel {

using TemplateValues = std::map<std::string, std::string>;

/// Fills the Mustache template resources/prompts/NAME.md, or the user's own of that name. An empty value
/// hides its section. Values go in as they are, and are never read as tags. Throws InputError for a broken
/// template.
std::string fill_template(const std::string& name, const TemplateValues& values);

/// `text` as a Markdown block, in a fence longer than any inside it.
std::string fenced(std::string_view text, std::string_view language = "");

}  // namespace evokernel
