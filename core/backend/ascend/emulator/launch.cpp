#include "core/backend/ascend/emulator/launch.h"

#include <algorithm>
#include <limits>
#include <list>
#include <memory>
#include <span>

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/debugger.h"
#include "core/backend/ascend/emulator/fiber.h"
#include "core/backend/ascend/emulator/signals.h"
#include "core/backend/ascend/emulator/whole_timeline.h"

namespace evokernel_emu {
namespace {

constexpr std::uint32_t kMostBlocks = 65535;
constexpr std::size_t kMostPhases = 256;  // the last has all the rest
constexpr double kTaken = std::numeric_limits<double>::max();

/// One core's run of a block.
struct Worker {
    explicit Worker(bool is_cube) : core(is_cube) {}

    Core core;
    Fiber fiber;
    double weight = 1;  ///< how many cores it stands for
    std::size_t phase = 0;
    double copied_before = 0;                         ///< the cycles of its copies in earlier phases
    const std::function<bool()>* is_ready = nullptr;  ///< while it is paused
    const std::function<Finding()>* why_not = nullptr;
};

/// Workers are large, so they are kept from one launch to the next.
std::array<std::vector<std::unique_ptr<Worker>>, 2> idle_workers;

/// A block in progress, with the cores that have not ended.
struct Block {
    std::int64_t number;
    std::size_t place;
    double start;
    double weight;  ///< how many blocks it stands for
    double end = 0;
    std::vector<std::unique_ptr<Worker>> workers;
};

/// Runs a launch's blocks one after another, each on the cores that are free first, and each as far as it can
/// go before it must wait for another.
class Scheduler {
public:
    Scheduler(const Launch& launch, bool samples) : launch_(launch), type_(launch.type) {
        for (std::int64_t block = 0; block < blocks(); ++block) {
            if (!samples || block == 0 || block == blocks() / 2 || block == blocks() - 1)
                chosen_.push_back(block);
        }
    }

    LaunchUsage run() {
        global_memory.synchronise();
        global_memory.races.begin_launch(global_memory.tensors);
        global_memory.is_contended = blocks() > 1 || launch_.cube_half != nullptr;
        forget_signals();
        for (std::size_t index = 0; index < chosen_.size(); ++index) {
            while (index > 0 && std::ssize(open_) >= places()) resume_or_fault();
            const auto next = index + 1 < chosen_.size() ? chosen_[index + 1] : blocks();
            start(chosen_[index], static_cast<double>(next - chosen_[index]));
        }
        while (!open_.empty()) resume_or_fault();
        check_signals_at_exit();
        return summary();
    }

    void declare(KernelType type) {
        type_ = type;
        is_declared_ = true;
        global_memory.is_contended |= cores_of(false) > 1;
        // The half that was started first may turn out to have no core.
        if (cores_of(current_->core.is_cube) == 0) current_->fiber.pause();
    }

    void serve() {
        if (!is_declared_ || type_ < KernelType::OneToOne) declare(KernelType::OneToTwo);
        core().timeline.set_cube_apart();
    }

    void pause(const std::function<bool()>& is_ready, const std::function<Finding()>& why_not) {
        current_->is_ready = &is_ready;
        current_->why_not = &why_not;
        current_->fiber.pause();
    }

    void end_phase() {
        if (current_->phase + 1 == kMostPhases) return;
        hand_in_traffic();
        meetings_.resize(usage_.phases.size());
        auto& time = meetings_[current_->phase++];
        time = std::max(time, current_->core.timeline.now(Pipe::Scalar));
    }

    /// With no cube half, the vector half stands in for it on a cube core.
    std::int64_t cores_of(bool are_cubes) const {
        const bool is_cube_only = type_ == KernelType::Cube || type_ == KernelType::MixedCube;
        if (are_cubes) return launch_.cube_half != nullptr && takes_cube() ? 1 : 0;
        return type_ == KernelType::OneToTwo ? 2 : is_cube_only && launch_.cube_half != nullptr ? 0 : 1;
    }

    std::int64_t blocks() const { return launch_.blocks; }
    std::int64_t places() const {
        return std::min<std::int64_t>(blocks(), takes_cube() ? chip.cube_cores : chip.vector_cores);
    }
    const std::vector<std::int64_t>& chosen() const { return chosen_; }
    bool is_declared_unmixed() const { return is_declared_ && type_ <= KernelType::Cube; }

private:
    bool takes_cube() const { return type_ != KernelType::Vector && type_ != KernelType::MixedVector; }

    std::size_t first_free_place() {
        free_at_.resize(static_cast<std::size_t>(places()));
        return static_cast<std::size_t>(std::ranges::min_element(free_at_) - free_at_.begin());
    }

    void start(std::int64_t number, double weight) {
        const auto place = first_free_place();
        auto& block =
            open_.emplace_back(Block{number, place, std::exchange(free_at_[place], kTaken), weight});
        // The first core to run may change how many there are, by declaring the kernel's type.
        std::array<std::int64_t, 2> started{};
        while (started[0] < cores_of(false) || started[1] < cores_of(true)) {
            const bool is_cube = started[0] >= cores_of(false);
            start_core(block, is_cube, number * cores_of(is_cube) + started[is_cube ? 1 : 0]++);
        }
        while (resume_ready(block)) continue;
        if (block.workers.empty()) close(std::prev(open_.end()));
    }

    void start_core(Block& block, bool is_cube, std::int64_t index) {
        auto& idle = idle_workers[is_cube ? 1 : 0];
        if (idle.empty()) idle.push_back(std::make_unique<Worker>(is_cube));
        auto& worker = *block.workers.emplace_back(std::move(idle.back()));
        idle.pop_back();
        worker.weight = block.weight;
        worker.phase = 0;
        worker.copied_before = 0;
        auto& core = worker.core;
        static_cast<Settings&>(core) = {};
        core.block = index;
        const auto each = cores_of(is_cube);
        core.seat = static_cast<std::int64_t>(block.place) * each + index % each;
        core.timeline.restart(block.start + costs::kBlockStart,
                              index == 0 ? &usage_.kinds[is_cube ? 1 : 0].spans : nullptr);
        core.knowledge = {};
        core.traffic = {};
        core.races.begin_block();
        core.unwritten.clear();
        std::ranges::fill(core.memory, kGarbage);
        advance(block, worker, is_cube ? launch_.cube_half : launch_.vector_half);
    }

    /// Starts `kernel`, or else resumes.
    void advance(Block& block, Worker& worker, Kernel kernel = nullptr) {
        current_ = &worker;
        running_core = &worker.core;
        running_core->turn = ++global_memory.last_turn;
        worker.is_ready = nullptr;
        const bool has_ended = kernel != nullptr
                                   ? worker.fiber.start([&, kernel] { kernel(launch_.arguments.data()); })
                                   : worker.fiber.resume();
        if (has_ended) finish(block, worker.core);
        running_core = nullptr;
        if (worker.is_ready != nullptr) return;
        const auto own = std::ranges::find(block.workers, &worker, &std::unique_ptr<Worker>::get);
        idle_workers[worker.core.is_cube ? 1 : 0].push_back(std::move(*own));
        block.workers.erase(own);
    }

    void finish(Block& block, Core& core) {
        check_flags_at_exit();
        usage_.kinds[core.is_cube ? 1 : 0].pipes.add(core.timeline.finish(), block.weight);
        const double end = core.timeline.now(Pipe::Scalar);
        block.end = std::max(block.end, end);
        core.data_cache.flush(nullptr, end);
        hand_in_traffic();
    }

    void hand_in_traffic() {
        auto& [core, fiber, weight, place, copied_before, is_ready, why_not] = *current_;
        usage_.phases.resize(std::max(usage_.phases.size(), place + 1));
        auto& phase = usage_.phases[place];
        const double copied = core.timeline.busy(Pipe::CopyIn);
        phase.copying_in[core.is_cube ? 1 : 0] += weight * (copied - std::exchange(copied_before, copied));
        core.traffic.reuse.close();
        phase.traffic.push_back({std::exchange(core.traffic, {}), weight, core.is_cube});
    }

    void close(std::list<Block>::iterator block) {
        free_at_[block->place] = block->end;
        cycles_.emplace_back(block->number, block->end - block->start);
        open_.erase(block);
    }

    bool resume_ready(Block& block) {
        const auto ready =
            std::ranges::find_if(block.workers, [](const auto& worker) { return (*worker->is_ready)(); });
        if (ready == block.workers.end()) return false;
        advance(block, **ready);
        return true;
    }

    void resume_or_fault() {
        bool has_moved = false;
        for (auto block = open_.begin(); block != open_.end();) {
            while (resume_ready(*block)) has_moved = true;
            if (block->workers.empty())
                close(block++);
            else
                ++block;
        }
        if (has_moved) return;
        auto& first = *open_.front().workers.front();
        running_core = &first.core;
        fault((*first.why_not)());
    }

    /// Each block that did not run counts as the nearest sample before it.
    void extrapolate() {
        std::ranges::sort(cycles_);
        free_at_.assign(free_at_.size(), 0);
        auto sample = cycles_.begin();
        for (std::int64_t block = 0; block < blocks(); ++block) {
            if (sample + 1 != cycles_.end() && (sample + 1)->first == block) ++sample;
            free_at_[first_free_place()] += sample->second;
        }
    }

    LaunchUsage summary() {
        if (std::ssize(chosen_) < blocks()) extrapolate();
        first_free_place();
        const auto places = static_cast<double>(this->places());
        usage_.site = launch_.site;
        usage_.blocks = blocks();
        usage_.blocks_run = std::ssize(chosen_);
        usage_.blocks_at_once = this->places();
        usage_.share_of_cores = places / (takes_cube() ? chip.cube_cores : chip.vector_cores);
        usage_.slowest_core = std::ranges::max(free_at_);
        for (const double end : free_at_) usage_.average_core += end / places;
        for (const bool is_cube : {false, true}) {
            auto& kind = usage_.kinds[is_cube ? 1 : 0];
            kind.cores = static_cast<int>(this->places() * cores_of(is_cube));
            const auto total = std::exchange(kind.pipes, {});
            if (kind.cores > 0) kind.pipes.add(total, 1.0 / kind.cores);
        }
        for (std::size_t i = 0; i < usage_.phases.size(); ++i) {
            auto& phase = usage_.phases[i];
            const double start = i == 0 ? 0 : meetings_[i - 1];
            const bool is_last = i + 1 == usage_.phases.size();
            phase.slowest_core = (is_last ? usage_.slowest_core : meetings_[i]) - start;
            phase.average_core = is_last ? usage_.average_core - start : phase.slowest_core;
            for (std::size_t kind = 0; kind < 2; ++kind)
                phase.copying_in[kind] /= std::max(usage_.kinds[kind].cores, 1);
        }
        return std::move(usage_);
    }

    const Launch& launch_;
    KernelType type_;
    bool is_declared_ = false;
    std::vector<std::int64_t> chosen_;
    std::vector<double> free_at_;
    std::vector<double> meetings_;  ///< when each phase ended
    std::list<Block> open_;
    Worker* current_ = nullptr;
    std::vector<std::pair<std::int64_t, double>> cycles_;  ///< by block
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
    if (whole_timeline.is_wanted) whole_timeline.begin_launch();
    note_launch();
    Scheduler blocks(launch, samples);
    running_scheduler = &blocks;
    auto usage = blocks.run();
    running_scheduler = nullptr;
    return usage;
}

int64_t block_index() { return core().block; }
int64_t block_count() { return scheduler().blocks(); }
int64_t cores_per_block() { return scheduler().cores_of(core().is_cube); }
std::int64_t running_block() { return block_index() / cores_per_block(); }
void declare_type(KernelType type) { scheduler().declare(type); }
void serve_vector_cores() { scheduler().serve(); }
void end_phase() { scheduler().end_phase(); }
bool is_declared_unmixed() { return scheduler().is_declared_unmixed(); }

std::vector<CoreId> running_cores(bool are_cubes, std::int64_t block) {
    const auto each = scheduler().cores_of(are_cubes);
    std::vector<CoreId> cores;
    for (const auto number :
         block < 0 ? std::span(scheduler().chosen()) : std::span<const std::int64_t>(&block, 1)) {
        for (std::int64_t index = 0; index < each; ++index)
            cores.emplace_back(number * each + index, are_cubes);
    }
    return cores;
}

void require_all_at_once(const char* call, std::int64_t count) {
    const auto all = block_count() * cores_per_block();
    const auto at_once = scheduler().places() * cores_per_block();
    if ((count == 0 ? all : count) <= at_once) return;
    fault("deadlock",
          text_of(call, " would hang: it waits for ", count == 0 ? all : count, " blocks, and only ", at_once,
                  " run at once"),
          "Launch no more blocks than the chip has cores, and loop within each");
}

void pause_until(const std::function<bool()>& is_ready, const std::function<Finding()>& why_not) {
    if (!is_ready()) scheduler().pause(is_ready, why_not);
}

}  // namespace evokernel_emu
