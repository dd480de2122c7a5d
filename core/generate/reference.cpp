#include "core/generate/reference.h"

#include "core/generate/folding.h"
#include "core/generate/templates.h"

namespace evokernel {

std::string reference_to(const MemoryItem& item, bool with_source) {
    std::vector<std::string> blocks;
    if (item.recipe && !item.recipe->steps.empty()) blocks.push_back(fenced(item.recipe->steps, "schedule"));
    if (with_source && !item.code.empty()) {
        const auto parted = PartedSource::read(item.code);
        const auto schedule = item.reached ? item.reached->schedule : std::nullopt;
        if (!parted) {
            blocks.push_back(fenced(item.code, "cpp"));
        } else if (schedule && !schedule->bodies.empty()) {
            blocks = {shown_kernel({.schedule = schedule})};
        } else if (blocks.empty()) {
            for (const auto& part : parted->parts) blocks.push_back(fenced(part.text, "cpp"));
        }
    }
    const auto inert = [](const std::string& text) {
        return replace_all(text, "</reference", "<\\/reference");
    };
    return fill_template("item", {{"id", inert(replace_all(item.id, "\"", "'"))},
                                  {"kind", std::string(name_of(item.kind))},
                                  {"title", inert(item.title)},
                                  {"text", inert(item.text)},
                                  {"code", inert(join(blocks, "\n\n"))}});
}

}  // namespace evokernel
