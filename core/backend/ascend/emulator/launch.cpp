#include "core/backend/ascend/emulator/launch.h"

#include <algorithm>
#include <limits>
#include <memory>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/costs.h"
#include "core/backend/ascend/emulator/fiber.h"

namespace evokernel_emu {
namespace {

constexpr std::uint32_t kMostBlocks = 65535;

/// One block in progress.
struct Worker {
    Core core;
    Fiber fiber;
    std::size_t physical_core = 0;
    double start = 0;
    Traffic traffic;
    int awaited = 0;  ///< at SyncAll, how many blocks it waits for
    Site waits_at = nullptr;
};

/// Workers are large, so they are kept from one launch to the next.
std::vector<std::unique_ptr<Worker>> idle_workers;

/// Runs a launch's blocks one after another, each on the core that is free first.
class Scheduler {
public:
    Scheduler(const Launch& launch, bool samples) : launch_(launch), samples_(samples) {}

    LaunchUsage run() {
        global_memory.synchronise();
        global_memory.races.begin_launch(global_memory.tensors);
        global_memory.is_contended = launch_.blocks > 1;
        // Block 0 may double the count, by declaring its kernel's type.
        for (std::int64_t block = 0; block < blocks(); ++block) {
            if (!samples_ || block == 0 || block == blocks() / 2 || block == blocks() - 1) start(block);
        }
        while (!waiting_.empty()) release_waiting();
        if (samples_) extrapolate();
        return summary();
    }

    void wait_at_barrier(int count) {
        const auto cores = static_cast<std::int64_t>(this->cores());
        if ((count == 0 ? blocks() : count) > cores) {
            fault("deadlock",
                  text_of("SyncAll would hang: it waits for ", blocks(), " blocks, and only ", cores,
                          " run at once"),
                  "Launch no more blocks than the chip has cores, and loop within each");
        }
        wait_for_all_pipes();
        current_->awaited = count;
        current_->waits_at = call_site();
        current_->fiber.pause();
    }

    std::int64_t blocks() const { return launch_.blocks * vectors_per_block; }
    const Launch& launch() const { return launch_; }

    std::int64_t vectors_per_block = 1;
    bool takes_cube_cores = false;

private:
    struct Done {
        std::int64_t block;
        double cycles;
        PerPipe<double> busy;
        Traffic traffic;
    };

    std::size_t chip_cores() const {
        return static_cast<std::size_t>(takes_cube_cores && vectors_per_block == 1 ? chip().cube_cores
                                                                                   : chip().vector_cores);
    }
    std::size_t cores() const { return std::min(static_cast<std::size_t>(blocks()), chip_cores()); }

    std::size_t first_free_core() {
        free_at_.resize(cores());
        return static_cast<std::size_t>(std::ranges::min_element(free_at_) - free_at_.begin());
    }

    void start(std::int64_t block) {
        if (idle_workers.empty()) idle_workers.push_back(std::make_unique<Worker>());
        auto worker = std::move(idle_workers.back());
        idle_workers.pop_back();
        worker->physical_core = first_free_core();
        // The core is taken until the block ends.
        worker->start = std::exchange(free_at_[worker->physical_core], std::numeric_limits<double>::max());
        if (worker->start == std::numeric_limits<double>::max()) worker->start = 0;
        worker->traffic = {};

        auto& core = worker->core;
        static_cast<Settings&>(core) = {};
        core.block = block;
        core.timeline.restart(worker->start + costs::kBlockStart, block == 0 ? &usage_.spans : nullptr);
        core.races.begin_block();
        core.unwritten.clear();
        core.unified_buffer.fill(kGarbage);
        advance(std::move(worker), true);
    }

    void advance(std::unique_ptr<Worker> worker, bool is_new) {
        current_ = worker.get();
        running_core = &worker->core;
        running_core->turn = ++global_memory.last_turn;
        global_memory.traffic = worker->traffic;
        const bool has_ended = is_new
                                   ? worker->fiber.start([this] { launch_.kernel(launch_.arguments.data()); })
                                   : worker->fiber.resume();
        if (has_ended) finish(*worker);
        worker->traffic = global_memory.traffic;
        running_core = nullptr;
        (has_ended ? idle_workers : waiting_).push_back(std::move(worker));
    }

    void finish(Worker& worker) {
        check_flags_at_exit();
        const auto busy = worker.core.timeline.finish();
        const double end = worker.core.timeline.now(Pipe::Scalar);
        worker.core.data_cache.flush(nullptr, end);
        free_at_[worker.physical_core] = end;
        done_.push_back({worker.core.block, end - worker.start, busy, global_memory.traffic});
    }

    void release_waiting() {
        auto waiting = std::exchange(waiting_, {});
        const auto& first = *waiting.front();
        const auto awaited = first.awaited != 0 ? first.awaited : blocks();
        if (!samples_ && std::ssize(waiting) < awaited) {
            fault({"deadlock",
                   text_of("SyncAll would hang: only ", waiting.size(), " of ", awaited, " blocks reach it"),
                   "Let every block call it, even those that have no work", first.waits_at});
        }
        Stamp all_there;
        for (const auto& worker : waiting)
            all_there.time =
                std::max(all_there.time, worker->core.timeline.now(Pipe::Scalar) + costs::kSyncAll);
        global_memory.synchronise();
        for (const auto& worker : waiting)
            global_memory.races.pass_barrier(worker->core.block, worker->core.timeline);
        for (auto& worker : waiting) {
            worker->core.timeline.wait(Pipe::Scalar, all_there);
            advance(std::move(worker), false);
        }
    }

    /// Each block that did not run counts as the nearest sample before it.
    void extrapolate() {
        auto samples = std::exchange(done_, {});
        std::ranges::sort(samples, {}, &Done::block);
        free_at_.assign(cores(), 0);
        auto sample = samples.begin();
        for (std::int64_t block = 0; block < blocks(); ++block) {
            if (sample + 1 != samples.end() && (sample + 1)->block == block) ++sample;
            free_at_[first_free_core()] += done_.emplace_back(*sample).cycles;
        }
        usage_.blocks_run = std::ssize(samples);
    }

    LaunchUsage summary() {
        const auto cores = static_cast<double>(this->cores());
        usage_.site = launch_.site;
        usage_.blocks = blocks();
        if (!samples_) usage_.blocks_run = blocks();
        usage_.cores = static_cast<int>(cores);
        usage_.share_of_cores = cores / static_cast<double>(chip_cores());
        usage_.slowest_core = std::ranges::max(free_at_);
        for (const auto& block : done_) {
            usage_.average_core += block.cycles / cores;
            usage_.traffic.cached += block.traffic.cached;
            usage_.traffic.bypassing += block.traffic.bypassing;
            for (std::size_t pipe = 0; pipe < kPipes; ++pipe) usage_.busy[pipe] += block.busy[pipe] / cores;
        }
        return std::move(usage_);
    }

    const Launch& launch_;
    bool samples_;
    std::vector<double> free_at_;
    Worker* current_ = nullptr;
    std::vector<std::unique_ptr<Worker>> waiting_;
    std::vector<Done> done_;
    LaunchUsage usage_;
};

Scheduler* running_scheduler = nullptr;

Scheduler& scheduler() {
    core();
    return *running_scheduler;
}

}  // namespace

LaunchUsage run_launch(const Launch& launch, bool samples) {
    if (launch.blocks == 0 || launch.blocks > kMostBlocks) {
        fault({"launch", text_of("a launch has ", launch.blocks, " blocks"),
               text_of("Launch from 1 to ", kMostBlocks), launch.site});
    }
    Scheduler blocks(launch, samples);
    running_scheduler = &blocks;
    auto usage = blocks.run();
    running_scheduler = nullptr;
    return usage;
}

int64_t block_index() { return core().block; }
int64_t block_count() { return scheduler().launch().blocks; }
int64_t vector_cores_per_block() { return scheduler().vectors_per_block; }
void run_on_cube_cores() { scheduler().takes_cube_cores = true; }
void wait_for_cores(int count) { scheduler().wait_at_barrier(count); }

void pair_vector_cores() {
    scheduler().vectors_per_block = 2;
    core().timeline.set_cube_apart();
    global_memory.is_contended = true;
}

}  // namespace evokernel_emu
