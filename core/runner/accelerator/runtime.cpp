#include "core/runner/accelerator/runtime.h"

#include <dlfcn.h>

#include <chrono>
#include <map>
#include <thread>

namespace evokernel::runner {

namespace {

std::map<std::string, Runtime::Opener>& openers() {
    static std::map<std::string, Runtime::Opener> all;
    return all;
}

}  // namespace

bool Runtime::add(const char* kind, Opener opener) noexcept { return openers().emplace(kind, opener).second; }

std::unique_ptr<Runtime> Runtime::open(const std::string& name) {
    const auto colon = name.find(':');
    return openers().at(name.substr(0, colon))(name.substr(colon + 1));
}

Library::Library(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_GLOBAL)) {
    if (handle_ == nullptr) throw Failure{std::string("broken ") + dlerror()};
}

int Library::open_device(const char* name) const {
    constexpr int kTries = 40;
    int status = call(name, 0);
    for (int tries = 1; status != 0 && tries < kTries; ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        status = call(name, 0);
    }
    return status;
}

bool Library::has(const char* name) const { return dlsym(handle_, name) != nullptr; }

void* Library::find(const char* name) const {
    void* function = dlsym(handle_, name);
    if (function == nullptr) throw Failure{std::string("broken the run-time library has no ") + name};
    return function;
}

}  // namespace evokernel::runner
