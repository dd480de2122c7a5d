#include "ui/models/generators.h"

#include "core/base/error.h"
#include "core/generate/tunables.h"
#include "core/llm/model_settings.h"
#include "ui/widgets/text.h"

namespace evokernel::ui {

QStringList with_named_models(QStringList first) {
    try {
        for (const auto& model : llm::named_models()) first.append(qt(model.name));
    } catch (const Error&) {
        return first;  // the settings dialog shows the slip, as does choosing a model
    }
    return first;
}

std::optional<QString> obstacle_to_builtin_refining(const Attempt& attempt) {
    if (attempt.candidate.schedule || !tunings_of(attempt.candidate.source, 0).empty()) return std::nullopt;
    return "The built-in generator refines its own kernels, and constants that are marked `// tune: 1, 2, "
           "4`. A model can refine this one.";
}

}  // namespace evokernel::ui
