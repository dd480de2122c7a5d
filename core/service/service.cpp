#include "core/service/service.h"

#include "core/service/compiler_desk.h"
#include "core/service/filling_in.h"
#include "core/service/kernel_desk.h"
#include "core/service/storage_desk.h"

namespace evokernel {

/// A desk's thread, and the requests that wait for it.
class Service::Lane {
public:
    /// The desk is made, used and ended on that thread.
    template <class MakeDesk>
    Lane(const EventSink& sink, const MakeDesk& make_desk)
        : thread_([=, this](const std::stop_token& closing) { serve(make_desk(), sink, closing); }) {}

    void add(events::Answered request) {
        const std::scoped_lock lock(mutex_);
        waiting_.push_back(std::move(request));
        asked_.notify_one();
    }

    void forget(int ticket) {
        const std::scoped_lock lock(mutex_);
        std::erase_if(waiting_, [&](const auto& each) { return each.ticket == ticket; });
    }

private:
    template <class Desk>
    void serve(Desk desk, const EventSink& sink, const std::stop_token& closing) {
        constexpr bool kKeepsWork = std::is_same_v<Desk, StorageDesk>;
        for (std::unique_lock lock(mutex_); asked_.wait(lock, closing, [this] { return !waiting_.empty(); });
             lock.lock()) {
            if (closing.stop_requested() && !kKeepsWork) break;
            auto next = std::move(waiting_.front());
            waiting_.pop_front();
            [[maybe_unused]] const bool is_last = waiting_.empty();
            lock.unlock();
            fill_in_by(desk, next.request, sink);
            sink(std::move(next));
            if constexpr (kKeepsWork) {
                if (is_last) desk.rest(false);
            }
        }
        if constexpr (kKeepsWork) desk.rest(true);
    }

    std::mutex mutex_;
    std::condition_variable_any asked_;
    std::deque<events::Answered> waiting_;
    std::jthread thread_;
};

Service::Service(const EngineOptions& options, const EventSink& sink)
    : storage_(std::make_unique<Lane>(sink, [=] { return StorageDesk(options.workspace, sink); })),
      compiler_(std::make_unique<Lane>(sink, [] { return CompilerDesk(); })),
      kernels_(std::make_unique<Lane>(sink,
                                      [this, allows_no_sandbox = options.allow_no_sandbox] {
                                          return KernelDesk(allows_no_sandbox, [this] {
                                              const std::scoped_lock lock(mutex_);
                                              return kernels_stop_.get_token();
                                          });
                                      })),
      engine_(options, [sink](const Event& event) {
          if (const auto* opened = std::get_if<events::Opened>(&event))
              sink(load_edits(opened->workspace, sink));
          sink(event);
      }) {}

Service::~Service() {
    const std::scoped_lock lock(mutex_);
    kernels_stop_.request_stop();
}

void Service::stop_kernels() {
    const std::scoped_lock lock(mutex_);
    std::exchange(kernels_stop_, {}).request_stop();
    kernels_->add({0, requests::EndDebugging{}});
}

void Service::post(EngineCommand command) {
    if (std::holds_alternative<commands::Stop>(command)) stop_kernels();
    engine_.post(std::move(command));
}

void Service::ask(int ticket, requests::Any request) {
    auto* lane = takes<StorageDesk>(request)    ? storage_.get()
                 : takes<CompilerDesk>(request) ? compiler_.get()
                 : takes<KernelDesk>(request)   ? kernels_.get()
                                                : nullptr;
    lane != nullptr ? lane->add({ticket, std::move(request)})
                    : engine_.post(commands::Ask{ticket, std::move(request)});
}

void Service::forget(int ticket) {
    compiler_->forget(ticket);
    kernels_->forget(ticket);
    engine_.forget(ticket);
}

}  // namespace evokernel
