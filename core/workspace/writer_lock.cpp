#include "core/workspace/writer_lock.h"

#include <fcntl.h>
#include <sys/file.h>

#include <thread>

#include "core/base/error.h"

namespace evokernel {
namespace {

constexpr auto kLockFile = "writer.lock";

// A reader takes the lock for a moment if it finds a branch missing.
constexpr int kTries = 100;
constexpr std::chrono::milliseconds kPause{10};

}  // namespace

Descriptor try_writer_lock(const fs::path& folder) {
    Descriptor lock(open((folder / kLockFile).c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    if (!lock) throw_system_error("write to " + folder.string());
    if (flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return lock;
    if (errno != EWOULDBLOCK) throw_system_error("keep other writers out of " + folder.string());
    return {};
}

bool has_writer(const fs::path& folder) {
    const Descriptor lock(open((folder / kLockFile).c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    return lock && flock(lock.get(), LOCK_SH | LOCK_NB) != 0;
}

Descriptor writer_lock(const fs::path& folder) {
    for (int tries = 0; tries < kTries; ++tries) {
        if (auto lock = try_writer_lock(folder)) return lock;
        std::this_thread::sleep_for(kPause);
    }
    throw EnvironmentError(
        "{}: another run or window is writing to this workspace, on this machine or another. Close it, or "
        "use another --workspace",
        folder.string());
}

}  // namespace evokernel
