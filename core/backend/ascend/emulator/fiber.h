#pragma once

#include <ucontext.h>

#include <cstdint>
#include <functional>

namespace evokernel_emu {

/// A function with a stack of its own, which can pause: a core that waits for a signal while the others run.
class Fiber {
public:
    /// Nothing else lies this close above its stack.
    static constexpr std::size_t kSpareBytes = 64 << 10;

    Fiber();
    ~Fiber();
    Fiber(const Fiber&) = delete;
    Fiber& operator=(const Fiber&) = delete;

    /// Both run it until it pauses or ends, and return whether it has ended.
    bool start(std::function<void()> work);
    bool resume();

    /// From within the fiber.
    void pause();

    static bool is_on_running_stack(const void* address) {
        return reinterpret_cast<std::uintptr_t>(address) - running_stack < kStackBytes - kSpareBytes;
    }

private:
    static constexpr std::size_t kStackBytes = 4 << 20;
    [[gnu::visibility("hidden")]] static inline std::uintptr_t running_stack = 0;  ///< its lowest address
    static void enter();

    void* stack_;
    ucontext_t own_{};
    ucontext_t caller_{};
    std::function<void()> work_;
};

}  // namespace evokernel_emu
