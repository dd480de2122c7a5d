#include "ui/panels/crew_choices.h"

#include "core/base/error.h"
#include "core/llm/model_settings.h"
#include "ui/parts/text.h"

namespace evokernel::ui {

QStringList with_named_models(QStringList first) {
    try {
        for (const auto& model : llm::named_models()) first.append(qt(model.name));
    } catch (const Error&) {
        return first;  // the settings dialog shows the slip, as does choosing a model
    }
    return first;
}

}  // namespace evokernel::ui
