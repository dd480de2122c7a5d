#include "core/workspace/lock_lending.h"

#include <fcntl.h>
#include <sys/file.h>

#include "core/base/process.h"
#include "core/workspace/writer_lock.h"

namespace evokernel {
namespace {

constexpr auto kOfferFile = "lender.lock";
constexpr auto kWishFile = "borrower.lock";
constexpr Seconds kLendingPause{0.05};
constexpr int kQuietPauses = 30;

/// Nothing if someone else's lock is in the way.
Descriptor try_lending_lock(const fs::path& file, int kind) {
    Descriptor lock(open(file.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    if (!lock) throw_system_error("write to " + file.parent_path().string());
    return flock(lock.get(), kind | LOCK_NB) == 0 ? std::move(lock) : Descriptor();
}

bool is_held_alone(const fs::path& file) {
    const Descriptor lock(open(file.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
    return lock && flock(lock.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

Descriptor await_lending_lock(const fs::path& file, int kind, const std::stop_token& stop) {
    for (;; pause_for(kLendingPause, stop)) {
        if (auto lock = try_lending_lock(file, kind)) return lock;
    }
}

}  // namespace

LockLender::LockLender(const fs::path& workspace, std::function<void()> on_wanted)
    : folder_(workspace),
      offer_(try_lending_lock(workspace / kOfferFile, LOCK_EX)),
      watcher_([this, on_wanted = std::move(on_wanted)](const std::stop_token& closing) {
          try {
              for (;; pause_for(2 * kLendingPause, closing)) {
                  const bool is_wanted = is_held_alone(folder_ / kWishFile);
                  if (!is_wanted_.exchange(is_wanted) && is_wanted) on_wanted();
              }
          } catch (const Cancelled&) {
              return;
          }
      }) {}

Descriptor LockLender::await_return(const std::stop_token& stop) {
    auto lock = await_lending_lock(folder_ / kWishFile, LOCK_SH, stop);
    is_wanted_ = false;
    return lock;
}

Descriptor borrow_writer_lock(const fs::path& workspace, const std::stop_token& stop,
                              const std::function<void()>& on_waiting) {
    if (!is_held_alone(workspace / kOfferFile)) return {};
    auto wish = await_lending_lock(workspace / kWishFile, LOCK_EX, stop);
    for (int pauses = 0; has_writer(workspace) && is_held_alone(workspace / kOfferFile); ++pauses) {
        if (pauses == kQuietPauses) on_waiting();
        pause_for(kLendingPause, stop);
    }
    return wish;
}

}  // namespace evokernel
