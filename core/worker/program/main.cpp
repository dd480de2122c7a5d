// Carries out the orders on its standard input, until that is closed or a line is empty:
//   evokernel-worker [--allow-no-sandbox] [--needs-device]
#include <nlohmann/json.hpp>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <iostream>
#include <mutex>
#include <thread>

#include "core/execute/programs.h"
#include "core/worker/checkup.h"
#include "core/worker/worker.h"

namespace evokernel {
namespace {

using Clock = std::chrono::system_clock;  // which also counts the time that a machine sleeps

constexpr Seconds kTick{1};
constexpr int kTicksPerBeat = 10;
constexpr Seconds kFrozenGap{8};
constexpr Seconds kLastWordsDelay{0.3};

class Server {
public:
    explicit Server(Worker::Options options) : options_(options) {}

    void serve() {
        std::thread([this] { listen(); }).detach();
        std::thread([this] { beat(); }).detach();
        say("ready", true);
        while (const auto order = next_order()) {
            is_busy_ = true;
            const auto [key, value] = answer(*order);
            is_busy_ = false;
            say(key, value);
        }
    }

    /// Ends its children, and removes its folders.
    void close() { worker_.reset(); }

private:
    using Answer = std::pair<const char*, Json>;

    void say(const char* key, const Json& value) {
        const std::scoped_lock lock(output_mutex_);
        std::cout << dump({{"evokernel", {{key, value}}}}) << '\n' << std::flush;
    }

    /// The end of the input means that nobody is waiting, so the work stops.
    void listen() {
        for (std::string line; std::getline(std::cin, line) && !line.empty();) {
            const std::scoped_lock lock(orders_mutex_);
            orders_.push_back(line);
            arrived_.notify_one();
        }
        stop_.request_stop();
    }

    std::optional<std::string> next_order() {
        std::unique_lock lock(orders_mutex_);
        if (!arrived_.wait(lock, stop_.get_token(), [&] { return !orders_.empty(); })) return std::nullopt;
        auto order = std::move(orders_.front());
        orders_.pop_front();
        return order;
    }

    [[noreturn]] void beat() {
        for (int tick = 1;; tick = tick % kTicksPerBeat + 1) {
            const auto before = Clock::now();
            std::this_thread::sleep_for(kTick);
            if (Clock::now() - before > kFrozenGap) was_frozen_ = true;
            if (is_busy_ && tick == kTicksPerBeat) say("alive", true);
        }
    }

    /// A scheduler that ends or suspends a job does so to all of its processes, in no order, and the
    /// candidate's end could pass for a crash or a time-out. So bad news waits until we are sure to have
    /// survived.
    Answer answer(const std::string& order) {
        while (true) {
            was_frozen_ = false;
            auto answer = try_once(order);
            const bool is_bad = !answer.second.is_object() || (answer.second.contains("correctness") &&
                                                               !decode<Verdict>(answer.second).feasible());
            if (is_bad) pause_for(kLastWordsDelay, stop_.get_token());
            if (!was_frozen_ || !is_bad) return answer;
        }
    }

    Answer try_once(const std::string& line) {
        try {
            return {"result", carry_out(Order::from_json(Json::parse(line)))};
        } catch (const Cancelled&) {
            throw;
        } catch (const InputError& error) {
            return {"bad_input", error.what()};
        } catch (const std::exception& error) {
            return {"fault", error.what()};
        }
    }

    Json carry_out(const Order& order) {
        if (order.action == Order::Action::Examine) return check(order.problem.target);
        if (!worker_) worker_.emplace(options_, stop_.get_token());
        const auto progress = [this](std::string_view text) { say("activity", text); };
        if (order.action == Order::Action::Load) return encode(worker_->load(order, progress));
        if (order.action == Order::Action::Compare) return encode(worker_->compare(order, progress));
        if (order.action == Order::Action::Try) return worker_->try_out(order, progress).to_json();
        return encode(worker_->verify(order, progress));
    }

    Json check(const std::string& target) const {
        std::string transcript;
        const auto witness = transcribe(transcript);
        auto checkups = Json::array();
        for (const auto& found : check_here(target, options_.allow_no_sandbox, stop_.get_token()))
            checkups.push_back({{"item", found.item},
                                {"health", name_of(found.health)},
                                {"detail", found.detail},
                                {"remedy", found.remedy}});
        return {{"checkups", checkups}, {"transcript", transcript}};
    }

    Worker::Options options_;
    std::stop_source stop_;
    std::optional<Worker> worker_;
    std::mutex output_mutex_;
    std::mutex orders_mutex_;
    std::condition_variable_any arrived_;
    std::deque<std::string> orders_;
    std::atomic<bool> is_busy_ = false;
    std::atomic<bool> was_frozen_ = false;
};

}  // namespace
}  // namespace evokernel

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape)
    using namespace evokernel;
    const auto has = [&](std::string_view flag) {
        return std::find(words, words + count, flag) != words + count;
    };
    std::cin.tie(nullptr);
    // A handler, unlike SIG_IGN, is not inherited by the programs that we start.
    std::signal(SIGPIPE, [](int) {});
    Server server({.allow_no_sandbox = has("--allow-no-sandbox"),
                   .is_pooled = true,
                   .needs_device = has("--needs-device")});
    try {
        sweep_scratch();
        server.serve();
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): nobody is listening
    }
    server.close();
    std::_Exit(EXIT_SUCCESS);  // its threads never end
}
