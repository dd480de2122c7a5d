#include "core/workspace/writer_lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <thread>

#include "core/base/error.h"

namespace evokernel {
namespace {

// A reader takes the lock for a moment if it finds that a killed run left a branch unwritten.
constexpr int kTries = 20;
constexpr std::chrono::milliseconds kPause{10};

}  // namespace

Descriptor try_writer_lock(const fs::path& folder) {
    Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!lock) throw_system_error("open " + folder.string());
    if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) return {};
    return lock;
}

Descriptor writer_lock(const fs::path& folder) {
    for (int tries = 0; tries < kTries; ++tries) {
        if (auto lock = try_writer_lock(folder)) return lock;
        std::this_thread::sleep_for(kPause);
    }
    throw EnvironmentError(
        "{}: another run or window is writing to this workspace. Close it, or use another --workspace",
        folder.string());
}

}  // namespace evokernel
