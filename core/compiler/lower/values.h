#pragma once

#include <map>
#include <set>

#include "core/compiler/lower/builder.h"

namespace evokernel::compiler {

/// Where each of a graph's values lies. A graph never changes a value, but a changed buffer is updated where
/// it lies, which ends every earlier value in that memory. Those that are read all the same are noted, and
/// the graph is lowered again with a copy of each.
class Values {
public:
    Values(Program& program, std::set<std::string> copied) : program_(program), copied_(std::move(copied)) {}

    /// Makes `output` the same memory as the input that it overwrites.
    void add_changed_buffer(Buffer output);

    void define(const std::string& name, View view);
    View read(const std::string& name);

    /// Where a value lies or lay, for one who will not read it.
    const View& place_of(const std::string& name) const { return values_.at(name).view; }

    /// The value as memory that may be written, if it lies in a changed buffer.
    std::optional<View> for_update(const std::string& name);

    /// `whole` with `source` in the place of its `part`, if updates of that part have left it so already.
    std::optional<View> as_updated(const std::string& whole, const View& part, const View& source);

    /// Leaves the value `name` in an output.
    void give(const std::string& name, Buffer output);
    void give_changed(const std::string& name, BufferId input);

    /// The values to copy, with any that were read too late.
    const std::set<std::string>& to_copy() const { return copied_; }

private:
    struct Value {
        View view;
        std::size_t updates = 0;  ///< how many its memory had had when it was defined
    };
    struct Memory {
        Buffer output;
        std::optional<BufferId> id;  ///< of the output, once it has been written
        std::vector<View> updates;   ///< what each may have changed
    };

    Memory* memory_of(const View& view);
    View written(Memory& memory, View view);
    bool is_whole_temporary(const View& view, const Buffer& output) const;

    Program& program_;
    std::set<std::string> copied_;
    std::map<std::string, Value> values_;
    std::map<BufferId, Memory> memories_;  ///< by their inputs
};

}  // namespace evokernel::compiler
