#include "core/runner/accelerator/runtime.h"

#include <dlfcn.h>

namespace evokernel::runner {

std::unique_ptr<Runtime> Runtime::open(const std::string& name) {
    const auto file = name.substr(name.find(':') + 1);
    return name.starts_with("cuda:") ? open_cuda(file) : open_acl(file);
}

Library::Library(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL)) {
    if (handle_ == nullptr) throw Failure{std::string("broken ") + dlerror()};
}

bool Library::has(const char* name) const { return dlsym(handle_, name) != nullptr; }

void* Library::find(const char* name) const {
    void* function = dlsym(handle_, name);
    if (function == nullptr) throw Failure{std::string("broken the run-time library has no ") + name};
    return function;
}

}  // namespace evokernel::runner
