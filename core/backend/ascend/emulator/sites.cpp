#include "core/backend/ascend/emulator/sites.h"

#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <unordered_map>

#include "core/backend/ascend/emulator/fiber.h"
#include "core/backend/ascend/emulator/findings.h"

// The linker's names for the two ends of this library's code.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" [[gnu::visibility("hidden")]] const char __ehdr_start[], __etext[];
// NOLINTEND(bugprone-reserved-identifier)

namespace evokernel_emu {
namespace {

constexpr std::size_t kMostCallers = 12;
constexpr std::size_t kLinkSlots = 1 << 15;

struct Frame {
    const Frame* caller;
    const char* return_address;

    bool returns_to_us() const { return return_address >= __ehdr_start && return_address < __etext; }
};

/// A site, and the address from which its outermost function was called.
struct Link {
    Site inner = nullptr;
    const void* caller = nullptr;
};

std::array<Link, kLinkSlots> links;
std::size_t link_count = 0;

const Link* as_link(Site site) {
    const auto place =
        reinterpret_cast<std::uintptr_t>(site) - reinterpret_cast<std::uintptr_t>(links.data());
    return place < sizeof links ? static_cast<const Link*>(site) : nullptr;
}

/// Once the table is full, callers are left out.
Site called_from(Site inner, const void* caller) {
    auto slot = reinterpret_cast<std::uintptr_t>(inner) * 31 + reinterpret_cast<std::uintptr_t>(caller);
    for (;; ++slot) {
        auto& link = links[slot % kLinkSlots];
        if (link.inner == inner && link.caller == caller) return &link;
        if (link.inner != nullptr) continue;
        if (link_count > kLinkSlots / 2) return inner;
        ++link_count;
        return &(link = {inner, caller});
    }
}

std::uintptr_t offset_in_library(const void* address) {
    Dl_info object;
    if (address == nullptr || dladdr(address, &object) == 0) return 0;
    // The emulator's own kernels are called from the C library, and have no line.
    Dl_info c_library;
    if (dladdr(reinterpret_cast<const void*>(&_exit), &c_library) != 0 &&
        c_library.dli_fbase == object.dli_fbase)
        return 0;
    // A return address may already belong to the next line.
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(object.dli_fbase) - 1;
}

}  // namespace

[[gnu::noinline]] Site call_site() {
    const auto* frame = static_cast<const Frame*>(__builtin_frame_address(0));
    while (frame->returns_to_us()) frame = frame->caller;
    Site site = frame->return_address;
    // Only a core's code is sure to keep frame pointers, and only within its own stack can they be followed.
    for (std::size_t callers = 0; callers < kMostCallers; ++callers) {
        const auto* caller = frame->caller;
        if (!Fiber::is_on_running_stack(frame) || !Fiber::is_on_running_stack(caller) ||
            std::less_equal()(caller, frame) || caller->returns_to_us())
            break;
        frame = caller;
        site = called_from(site, frame->return_address);
    }
    return site;
}

Site with_callers(Site site) {
    const Site whole = call_site();
    Site innermost = whole;
    while (const auto* link = as_link(innermost)) innermost = link->inner;
    return innermost == site ? whole : site;
}

std::string offsets_of(Site site) {
    const auto* link = as_link(site);
    return link == nullptr ? std::to_string(offset_in_library(site))
                           : text_of(offsets_of(link->inner), ',', offset_in_library(link->caller));
}

std::size_t number_of(Site site) {
    static std::unordered_map<Site, std::size_t> numbers;
    const auto [entry, is_new] = numbers.try_emplace(site, numbers.size());
    if (is_new) report("site", offsets_of(site));
    return entry->second;
}

}  // namespace evokernel_emu
