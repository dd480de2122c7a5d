#include "core/backend/ascend/emulator/fiber.h"

#include <sys/mman.h>

#include "core/backend/ascend/emulator/findings.h"

namespace evokernel_emu {
namespace {

constexpr std::size_t kGuardBytes = 1 << 20;

Fiber* starting = nullptr;

}  // namespace

Fiber::Fiber()
    : stack_(mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0)) {
    if (stack_ == MAP_FAILED) not_emulated("this many cores at once, for lack of memory");
    mprotect(stack_, kGuardBytes, PROT_NONE);
}

Fiber::~Fiber() { munmap(stack_, kGuardBytes + kStackBytes); }

void Fiber::enter() {
    Fiber& fiber = *starting;
    fiber.work_();
    fiber.work_ = nullptr;
}

bool Fiber::start(std::function<void()> work) {
    work_ = std::move(work);
    getcontext(&own_);
    own_.uc_stack = {static_cast<char*>(stack_) + kGuardBytes, 0, kStackBytes - kSpareBytes};
    own_.uc_link = &caller_;
    makecontext(&own_, enter, 0);
    starting = this;
    return resume();
}

bool Fiber::resume() {
    running_stack = reinterpret_cast<std::uintptr_t>(stack_) + kGuardBytes;
    swapcontext(&caller_, &own_);
    return !work_;
}

void Fiber::pause() { swapcontext(&own_, &caller_); }

}  // namespace evokernel_emu
