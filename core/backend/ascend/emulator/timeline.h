#pragma once

#include <array>
#include <vector>

#include "core/backend/ascend/emulator/operation.h"
#include "core/backend/ascend/emulator/site_cycles.h"

namespace evokernel_emu {

constexpr std::size_t kPipes = 7;

constexpr std::size_t index_of(Pipe pipe) { return static_cast<std::size_t>(pipe); }

template <class T>
using PerPipe = std::array<T, kPipes>;

/// A pipe waits for one of its own core's pipes, or for this.
constexpr std::size_t kOtherCores = kPipes;

/// Where a core's time went, in cycles.
struct PipeUse {
    PerPipe<double> busy{};
    PerPipe<std::array<double, kPipes + 1>> waited{};  ///< by what it waited for
    double for_lone_buffers = 0;                       ///< the waits for the only buffer of a queue

    double multiplying = 0;  ///< the part of the cube pipe's time that is arithmetic

    void add(const PipeUse& other, double weight);
};

/// A point in a pipe's work, which another pipe can wait for.
struct Stamp {
    double time = 0;
    /// How many of each pipe's operations are sure to have ended by then. All that the scalar pipe does from
    /// one flag, queue or barrier to the next counts as one.
    PerPipe<std::uint32_t> done{};
    std::uint32_t cause = 0;  ///< the pipe that `time` is due to
};

struct Span {
    Pipe pipe;
    double start;
    double end;
    Site site;
};

/// One core's time, in cycles, and what is ordered before what. The scalar pipe issues work to the others,
/// which run it in order and overlap as far as queues and flags let them.
class Timeline {
public:
    /// Begins a block. Its first spans go to `spans`, if that is given.
    void restart(double time, std::vector<Span>* spans);

    void work_on_scalar(Site site, double cycles) {
        pipes_[0].time += cycles;
        scalar_site_ = site;
        site_cycles.add(site, cycles);
    }
    /// Hands `pipe` its next operation.
    void issue(Pipe pipe, Site site);
    /// The result takes `latency` more to arrive, while the pipe goes on.
    void occupy(Pipe pipe, Site site, double cycles, double latency = 0);

    void note_multiplying(double cycles) { use_.multiplying += cycles; }
    bool has_multiplied() const { return use_.multiplying > 0; }

    /// When all that `pipe` has been given so far is done.
    Stamp stamp(Pipe pipe);
    void wait(Pipe pipe, const Stamp& stamp, bool is_for_lone_buffer = false);
    void wait_for_all();

    /// Orders the scalar pipe's writes so far before every later operation. Issuing one does not.
    void publish_scalar();

    /// For this block the cube is another core, which `wait_for_all` does not order.
    void set_cube_apart() { is_cube_apart_ = true; }

    double busy(Pipe pipe) const { return use_.busy[index_of(pipe)]; }
    double now(Pipe pipe) const { return pipes_[index_of(pipe)].time; }
    /// How many of `other`'s operations end before `pipe`'s next. Operations count from 1.
    std::uint32_t done(Pipe pipe, Pipe other) const { return pipes_[index_of(pipe)].done[index_of(other)]; }
    std::uint32_t issued(Pipe pipe) const { return done(pipe, pipe); }

    /// Waits for every pipe.
    const PipeUse& finish();

private:
    void end_scalar_span();
    void record(const Span& span);
    Stamp end_of(Pipe pipe) const;

    PerPipe<Stamp> pipes_{};
    PerPipe<double> arrived_{};  ///< the last result of each
    PipeUse use_;
    double scalar_waits_ = 0;
    std::uint32_t scalar_cause_ = 0;
    PerPipe<double> scalar_waits_at_issue_{};
    bool is_cube_apart_ = false;
    double scalar_since_ = 0;
    Site scalar_site_ = nullptr;
    std::vector<Span>* spans_ = nullptr;
};

}  // namespace evokernel_emu
