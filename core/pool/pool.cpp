#include "core/pool/pool.h"

#include <nlohmann/json.hpp>

#include <set>

#include "core/base/text.h"

namespace evokernel {
namespace {

using namespace std::chrono_literals;

constexpr int kMostLosses = 5;
/// With pauses that double from a second. A host that has never answered is more likely mistyped than away.
constexpr int kFirstTries = 2;
constexpr int kTriesAfterALoss = 8;
constexpr auto kDownTime = 60s;
constexpr auto kIdleAllocationTime = 10min;
constexpr Seconds kTimeToLeave{3};

}  // namespace

Pool::Lane::Lane(Pool& pool, Shell& its_shell, std::string device)
    : shell(its_shell), link(shell, std::move(device), [this, &pool](const std::string& text) {
          pool.tell(link.name() + ": " + text, true);
      }) {}

Pool::Pool(const std::vector<Host>& hosts, std::function<void()> on_news, const std::stop_token& stop)
    : on_news_(std::move(on_news)), stop_too_(stop, [this] {
          closing_.request_stop();
          stop_.request_stop();
      }) {
    for (const auto& host : hosts) {
        auto& shell = shells_.emplace_back(host, stop_.get_token());
        for (const auto& device : devices_of(host)) lanes_.emplace_back(*this, shell, device);
    }
}

/// Idle workers are given a moment to leave by themselves.
Pool::~Pool() {
    closing_.request_stop();
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, kTimeToLeave, [&] { return std::ranges::none_of(lanes_, &Lane::is_offered); });
    lock.unlock();
    stop_.request_stop();
    for (auto& lane : lanes_) lane.thread = {};
}

bool Pool::serves(std::string_view target) const {
    return std::ranges::any_of(lanes_, [&](const Lane& lane) { return lane.serves(target); });
}

std::shared_future<Pool::Answer> Pool::submit(std::string label, std::string target, std::string order) {
    const std::scoped_lock lock(mutex_);
    auto& job = queue_.emplace_back(Job{std::move(label), std::move(target), std::move(order)});
    for (auto& lane : lanes_) {
        if (lane.serves(job.target) && !lane.thread.joinable())
            lane.thread = std::jthread([this, &lane] { work(lane); });
    }
    changed_.notify_all();
    return job.answer.get_future();
}

std::vector<Pool::Message> Pool::take_messages() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(messages_, {});
}

void Pool::tell(std::string text, bool is_lasting) {
    std::unique_lock lock(mutex_);
    messages_.push_back({std::move(text), is_lasting});
    lock.unlock();
    on_news_();
}

void Pool::work(Lane& lane) {
    try {
        while (!closing_.stop_requested()) {
            const auto target = wait_for_demand(lane);
            if (target && !lane.link.is_open_for(*target) && Clock::now() >= lane.down_until)
                connect(lane, *target);

            std::unique_lock lock(mutex_);
            const auto found = std::ranges::find_if(
                queue_, [&](const Job& job) { return job.target == target && lane.may_take(job); });
            if (found == queue_.end()) continue;
            auto job = std::move(*found);
            queue_.erase(found);
            lane.is_offered = false;
            changed_.notify_all();
            lock.unlock();
            carry_out(lane, std::move(job));
            on_news_();
        }
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): whoever waits for an answer has stopped too
    }
    lane.link.close();
    const std::scoped_lock lock(mutex_);
    lane.is_offered = false;
    changed_.notify_all();
}

/// The target of a job for this lane. A host connects no more of its devices than there are jobs for.
std::optional<std::string> Pool::wait_for_demand(Lane& lane) {
    std::unique_lock lock(mutex_);
    lane.is_offered = lane.link.is_open_for("");
    std::optional<std::string> target;
    const auto finds_demand = [&] {
        std::set<const Lane*> spoken_for;
        for (const auto& job : queue_) {
            if (!lane.may_take(job)) continue;
            const auto other = std::ranges::find_if(lanes_, [&](const Lane& each) {
                return &each.shell == &lane.shell && each.is_offered && each.may_take(job) &&
                       !spoken_for.contains(&each);
            });
            if (lane.is_offered || other == lanes_.end()) return (target = job.target).has_value();
            spoken_for.insert(&*other);
        }
        return false;
    };
    changed_.notify_all();
    const bool is_wanted = changed_.wait_for(lock, closing_.get_token(), kIdleAllocationTime, finds_demand);
    if (is_wanted) lane.is_offered = true;
    lock.unlock();
    if (!is_wanted && lane.shell.host().slurm) lane.link.close();
    return target;
}

void Pool::connect(Lane& lane, const std::string& target) {
    Seconds pause{1};
    for (int tries = lane.has_worked ? kTriesAfterALoss : kFirstTries;; pause *= 2) {
        try {
            lane.link.open(target);
            lane.has_worked = true;
            return;
        } catch (const Cancelled&) {
            throw;
        } catch (const std::exception& error) {
            lane.failure = error.what();
            if (--tries == 0 || dynamic_cast<const Lost*>(&error) == nullptr) break;
        }
        pause_for(pause, closing_.get_token());
    }
    lane.link.close();
    lane.down_until = Clock::now() + kDownTime;
    tell(fmt::format("{} cannot be used: {}", lane.link.name(), lane.failure), true);
}

void Pool::carry_out(Lane& lane, Job job) {
    const auto name = lane.link.name();
    const auto activity = [&](const std::string& text) {
        tell(fmt::format("{}: {} ({})", job.label, text, name), false);
    };
    try {
        if (!lane.link.is_open_for(job.target)) throw EnvironmentError("{}", lane.failure);
        job.answer.set_value({dump(lane.link.ask(Json::parse(job.order), activity)), name});
        return;
    } catch (const Cancelled&) {
        job.answer.set_exception(std::current_exception());
        throw;
    } catch (const InputError&) {
        job.answer.set_exception(std::current_exception());
        return;
    } catch (const Lost& loss) {
        tell(fmt::format("{} was lost ({}). {} will be tried again", name, loss.what(), job.label), true);
        if (++job.losses >= kMostLosses)
            job.refusals[&lane] = fmt::format("{}: it was lost again and again ({})", name, loss.what());
    } catch (const std::exception& error) {
        job.refusals[&lane] = fmt::format("{}: {}", name, error.what());
    }
    requeue(std::move(job));
}

void Pool::requeue(Job job) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::any_of(lanes_, [&](const Lane& lane) { return lane.may_take(job); })) {
        queue_.push_front(std::move(job));
        changed_.notify_all();
        return;
    }
    std::set<std::string> causes;
    for (const auto& [lane, cause] : job.refusals) causes.insert(cause);
    job.answer.set_exception(
        std::make_exception_ptr(EnvironmentError("{}", join({causes.begin(), causes.end()}, "\n"))));
}

}  // namespace evokernel
