#pragma once

#include "core/base/files.h"
#include "core/memory/embedder.h"

namespace evokernel {

/// The Python that `evokernel setup` gives the worker's packages to, or else `python3`.
fs::path default_embedding_python();

/// Runs `model`, a name on the model hub or a folder's absolute path, in a Python worker. The worker starts
/// at the first call, and ends with the last copy of the function.
Embedder::Function embed_locally(fs::path python, std::string model, EmbedderObserver observer);

}  // namespace evokernel
