#pragma once

#include "core/backend/ascend/dialect/calls.h"

namespace evokernel::compiler::ascend {

/// Writes what takes tiles from global memory and back. All the tiles of a batch share one buffer of the
/// inbound queue, so that there is no limit to their number.
class TileCopies {
public:
    TileCopies(const Layout& layout, AscendKernel& kernel, Code& code, VectorCalls& calls,
               Arithmetic& arithmetic)
        : layout_(layout), kernel_(kernel), code_(code), calls_(calls), arithmetic_(arithmetic) {}

    /// Starts the copy of a load, as part of the current batch. Then the batch arrives, its loads are
    /// fetched, and it is freed.
    void request(const Stage& stage, const Access& load);
    void arrive();
    TileValue fetch(const Stage& stage, const Access& load);
    void free_batch();

    /// Whether a fetched value still lies in the batch.
    bool holds(const TileValue& value) const;

    /// Takes a tensor from the outbound queue for `stage`'s results.
    std::string take_result(const Stage& stage);

    /// Stores `value`, through `result` if that has been taken.
    void store(const Stage& stage, const TileValue& value, std::string result = "");

    /// The size of each batch, and of each result.
    const std::vector<Room>& batches() const { return batches_; }
    const std::vector<Room>& results() const { return results_; }

    /// Whether some tile is transposed, which takes 16 lines at a time.
    bool turns() const { return turns_; }

    /// The tables that Gather needs, with the bytes between their offsets.
    const std::map<std::string, std::int64_t>& offset_tables() const { return offset_tables_; }

private:
    struct Staged {
        Access load;
        std::string name;
    };

    void write_copy_in(const Stage& stage, const Access& load, const std::string& name);
    void write_copy_out(const Stage& stage, const std::string& name);
    const std::string& staged(const Access& load) const;
    std::string place(const Access& access) { return kernel_.place(layout_.plan, layout_.nest, access); }
    std::string number(const Access& load) {
        return guarded(layout_.nest, load, kernel_.number(layout_.plan, layout_.nest, load));
    }
    std::string tensor(const Access& access) { return kernel_.tensor(layout_.plan, access.buffer); }
    TileValue as_floats(const Footprint& footprint, const std::string& name);
    TileValue counted(const Stage& stage, const Access& load);
    TileValue turned(const Footprint& footprint, const std::string& name);
    TileValue picked(const Footprint& footprint, const std::string& name);
    TileValue looked_up(const Stage& stage, const Access& load);
    TileValue filled_by_scalars(const Stage& stage, const Access& load);

    const Layout& layout_;
    AscendKernel& kernel_;
    Code& code_;
    VectorCalls& calls_;
    Arithmetic& arithmetic_;
    std::vector<Staged> staged_;
    std::vector<Room> batches_;
    std::vector<Room> results_;
    std::map<std::string, std::int64_t> offset_tables_;
    int tiles_ = 0;
    bool turns_ = false;
};

}  // namespace evokernel::compiler::ascend
