#pragma once

#include "core/base/paths.h"
#include "core/base/templates.h"

namespace evokernel {

using Blanks = TemplateValues;

/// Fills resources/export/NAME.in. Its tags are written `@blank@`, since C++ is full of double braces.
inline std::string fill_blanks(const std::string& name, const Blanks& blanks) {
    const auto file = paths::resource("export/" + name + ".in");
    return render_template(read_file(file), file, blanks, "@", "@");
}

}  // namespace evokernel
