#include <fcntl.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdint>

#include "core/execute/confine/confine.h"

namespace evokernel::confine {
namespace {

// Declared here because distributions' headers lag their kernels, and some have no Landlock at all. The calls
// have these numbers on every architecture.
constexpr long kCreateRuleset = 444;
constexpr long kAddRule = 445;
constexpr long kRestrictSelf = 446;
constexpr int kAskVersion = 1;
constexpr int kPathRule = 1;

struct Ruleset {
    std::uint64_t files = 0;
    std::uint64_t network = 0;
    std::uint64_t scopes = 0;
};
struct PathRule {
    std::uint64_t rights = 0;
    std::int32_t place = 0;
};

constexpr std::uint64_t kExecute = 1U << 0;
constexpr std::uint64_t kWriteFile = 1U << 1;
constexpr std::uint64_t kReadFile = 1U << 2;
constexpr std::uint64_t kReadFolder = 1U << 3;
constexpr std::uint64_t kRefer = 1U << 13;
constexpr std::uint64_t kTruncate = 1U << 14;
constexpr std::uint64_t kScopeSignals = 1U << 1;

constexpr std::uint64_t kRead = kExecute | kReadFile | kReadFolder;
constexpr std::uint64_t kFileRights = kExecute | kReadFile | kWriteFile | kTruncate;

bool allow(int ruleset, const std::string& path, std::uint64_t rights) {
    const int place = open(path.c_str(), O_PATH | O_CLOEXEC);
    if (place < 0) return true;  // not every system has every system folder
    struct stat status{};
    fstat(place, &status);
    const PathRule rule{S_ISDIR(status.st_mode) ? rights : rights & kFileRights, place};
    return syscall(kAddRule, ruleset, kPathRule, &rule, 0) == 0;
}

/// Without a user namespace, root would keep its powers.
bool drop_capabilities() {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> none{};
    return syscall(SYS_capset, &header, none.data()) == 0;
}

}  // namespace

bool restrict_files(const std::vector<std::string>& readable, const std::vector<std::string>& writable) {
    const auto version = syscall(kCreateRuleset, nullptr, 0, kAskVersion);
    if (version < 1) return false;
    const Ruleset handled{
        .files = (kRefer - 1) | (version >= 2 ? kRefer : 0) | (version >= 3 ? kTruncate : 0),
        .scopes = version >= 6 ? kScopeSignals : 0};
    const auto ruleset = static_cast<int>(syscall(kCreateRuleset, &handled, sizeof handled, 0));
    if (ruleset < 0) return false;
    for (const auto& path : readable) {
        if (!allow(ruleset, path, kRead)) return false;
    }
    for (const auto& path : writable) {
        if (!allow(ruleset, path, handled.files)) return false;
    }
    return drop_capabilities() && syscall(kRestrictSelf, ruleset, 0) == 0;
}

}  // namespace evokernel::confine
