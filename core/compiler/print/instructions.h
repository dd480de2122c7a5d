#pragma once

#include "core/compiler/dialect.h"
#include "core/compiler/print/arithmetic.h"

namespace evokernel::compiler {

/// What goes inside a nest's function, and what that needs.
struct NestBody {
    std::string summary;  ///< a sentence, for the comment above it
    Code sizes;           ///< constants besides the steps of its loops
    Code code;
    std::set<BufferId> arguments;  ///< the buffers in memory that it touches
};

/// A backend's way to do each statement of a nest's loops.
class Instructions {
public:
    Instructions() = default;
    Instructions(const Instructions&) = delete;
    Instructions(Instructions&&) = delete;
    Instructions& operator=(const Instructions&) = delete;
    Instructions& operator=(Instructions&&) = delete;
    virtual ~Instructions() = default;

    /// Opens one block.
    virtual void open(const Statement& loop) = 0;

    virtual void start(const Statement& statement) = 0;
    virtual void work(const Statement& statement) = 0;
    virtual void finish(const Statement& statement) = 0;

    /// Both are values of the row.
    virtual void carry(BufferId to, BufferId from) = 0;

    /// One number, of the first row in hand.
    virtual std::string number(const Access& access) = 0;
};

/// Prints the statements within a nest's shared loops.
void print_statements(const NestJob& job, Instructions& instructions, Code& code);

/// Opens the loop of a stream. `number` spells a load, if it `skips` what is masked.
void open_stream(Code& code, const Stream& stream, bool skips,
                 const std::function<std::string(const Access&)>& number);

}  // namespace evokernel::compiler
