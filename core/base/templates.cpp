#include "core/base/templates.h"

#include <mustache.hpp>

#include "core/base/error.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

/// Mustache would put nothing in the place of a mistyped name, and say nothing.
void check_names(const fs::path& file, std::string_view text, const TemplateValues& values,
                 std::string_view open, std::string_view close) {
    for (auto at = text.find(open); at != std::string_view::npos; at = text.find(open, at)) {
        at += open.size();
        auto name = text.substr(at, text.find(close, at) - at);
        at = std::min(at + name.size() + close.size(), text.size());
        if (name.starts_with('!')) continue;
        name = trim(name.substr(std::min(name.find_first_not_of("#^/{&"), name.size())));
        if (values.contains(std::string(name))) continue;
        std::vector<std::string> known;
        for (const auto& value : values) known.push_back(value.first);
        throw InputError("{}:{}: there is no `{}` here. The names are: {}", file.string(),
                         1 + std::count(text.begin(), name.begin(), '\n'), abridge(name, 40),
                         join(known, ", "));
    }
}

}  // namespace

std::string render_template(const std::string& text, const fs::path& file, const TemplateValues& values,
                            std::string_view open, std::string_view close) {
    check_names(file, text, values, open, close);
    kainjow::mustache::mustache form(open == "{{" ? text
                                                  : fmt::format("{{{{={} {}=}}}}{}", open, close, text));
    if (!form.is_valid()) throw InputError("{}: {}", file.string(), form.error_message());
    form.set_custom_escape([](const std::string& value) { return value; });
    kainjow::mustache::data data;
    for (const auto& [key, value] : values) {
        if (!value.empty()) data.set(key, value);
    }
    return form.render(data);
}

}  // namespace evokernel
