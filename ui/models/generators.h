#pragma once

#include <QStringList>

#include "core/domain/attempt.h"

namespace evokernel::ui {

/// `first`, then the models in the user's models.toml. A file with a slip in it lists none.
QStringList with_named_models(QStringList first);

/// Why the built-in generator cannot refine an attempt, which must be whole.
std::optional<QString> obstacle_to_builtin_refining(const Attempt& attempt);

}  // namespace evokernel::ui
