#pragma once

#include <QStringList>

namespace evokernel::ui {

/// `first`, then the models in the user's models.toml. A file with a slip in it lists none.
QStringList with_named_models(QStringList first);

}  // namespace evokernel::ui
