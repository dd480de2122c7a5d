#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace evokernel {

template <class T>
struct AsyncResult {
    void return_value(T result) { value.emplace(std::move(result)); }
    T take() { return *std::move(value); }
    std::optional<T> value;
};

template <>
struct AsyncResult<void> {
    void return_void() {}
    void take() {}
};

/// The result of a coroutine, which runs at once until it has to wait. Destroying this abandons it.
template <class T = void>
class [[nodiscard]] Async {
    struct Promise : AsyncResult<T> {
        struct ResumeCaller : std::suspend_always {
            auto await_suspend(std::coroutine_handle<Promise> own) noexcept { return own.promise().caller; }
        };
        Async get_return_object() { return Async(std::coroutine_handle<Promise>::from_promise(*this)); }
        std::suspend_never initial_suspend() { return {}; }
        ResumeCaller final_suspend() noexcept { return {}; }
        void unhandled_exception() { failure = std::current_exception(); }

        std::coroutine_handle<> caller = std::noop_coroutine();
        std::exception_ptr failure;
    };

public:
    using promise_type = Promise;

    Async(Async&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
    ~Async() {
        if (handle_) handle_.destroy();
    }

    bool is_done() const { return handle_.done(); }

    /// Once it is done: what it returned or threw.
    T get() {
        if (handle_.promise().failure) std::rethrow_exception(handle_.promise().failure);
        return handle_.promise().take();
    }

    bool await_ready() const { return is_done(); }
    void await_suspend(std::coroutine_handle<> caller) { handle_.promise().caller = caller; }
    T await_resume() { return get(); }

private:
    explicit Async(std::coroutine_handle<Promise> handle) : handle_(handle) {}

    std::coroutine_handle<Promise> handle_;
};

}  // namespace evokernel
