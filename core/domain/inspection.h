#pragma once

#include "core/domain/verdict.h"

// What a closer look at a kernel shows. None of it is stored, since it can be had again.
namespace evokernel {

/// One modelled call, on every core and pipe.
struct WholeRun {
    struct Launch {
        double start_us = 0;
        double running_us = 0;  ///< when its start-up has ended
        double end_us = 0;
        std::size_t place = 0;
    };

    struct Span {
        double start_us = 0;
        double end_us = 0;
        float filled = 1;  ///< less where short spans were merged
        std::uint32_t place = 0;
    };

    /// A pipe's work, or its waits for one cause.
    struct Lane {
        std::string core;
        std::string pipe;
        std::string waits_for;
        std::vector<Span> spans;  ///< in order
    };

    std::vector<SourceLine> places;
    std::vector<Launch> launches;
    std::vector<Lane> lanes;
};

/// Where one call's time goes, at one size.
struct CallProfile {
    Latency latency;
    WholeRun run;  ///< only on an emulator
};

struct AssemblyLine {
    std::string text;
    int line = 0;  ///< of the source, if it has one
};

enum class ElementState : std::uint8_t { Right, Wrong, Unwritten };

/// A byte of one of a call's tensors, which count its inputs, its outputs and then the workspace.
struct TensorByte {
    std::size_t tensor = 0;
    std::int64_t byte = 0;
    std::optional<std::size_t> after_part;  ///< later ones may write over it
};

/// A kernel's tensor beside PyTorch's, both dense and row-major.
struct ComparedTensor {
    TensorSpec spec;
    std::vector<double> actual;
    std::vector<double> expected;
    std::vector<ElementState> states;
    TensorByte start;
    Shape byte_strides;
};

/// What a part leaves, or a whole kernel.
struct ComparedTensors {
    std::string part;
    std::string trial;
    std::vector<ComparedTensor> tensors;
};

/// An emulated kernel that is paused before one of its calls.
struct DebugState {
    /// One core's run of one block.
    struct Visit {
        int launch = 0;
        std::string core;
        std::uint64_t first_call = 0;
        std::uint64_t last_call = 0;
    };

    struct Buffer {
        std::string space;
        std::uint64_t start = 0;  ///< in `memory`
        std::uint64_t bytes = 0;
        SourceLine made_at;  ///< none for a whole space
    };

    struct Queue {
        std::string from;
        std::string to;
        int depth = 0;
        std::string states;  ///< of its buffers
        SourceLine made_at;
    };

    struct Flag {
        std::string what;
        SourceLine set_at;
    };

    std::uint64_t call = 0;
    std::uint64_t previous_call = 0;  ///< on this core, or 0
    std::uint64_t calls = 0;          ///< of the whole run
    std::string name;
    SourceLine line;
    CallStack stack;
    int pass = 0;  ///< how often this core has come to that line
    std::string trial;
    std::string remark;  ///< why it is here, where that is news

    std::vector<Visit> visits;
    std::size_t visit = 0;
    std::vector<std::pair<std::string, double>> pipes;  ///< with the microsecond that each has reached
    std::vector<Buffer> buffers;
    std::vector<Queue> queues;
    std::vector<Flag> flags;
    std::string memory;
    std::optional<std::uint64_t> source;  ///< the byte of it that this call copies to a watched element
    char unwritten = 0;                   ///< what memory holds before it is written
};

/// Where a paused kernel is to go.
struct DebugMove {
    enum class Kind { Call, Line, Continue, Back, ToCall };

    Kind kind = Kind::Continue;
    bool stays_on_core = false;
    std::vector<SourceLine> breakpoints;
    std::uint64_t call = 0;  ///< for ToCall
};

}  // namespace evokernel
