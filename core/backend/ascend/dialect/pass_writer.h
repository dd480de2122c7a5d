#pragma once

#include "core/backend/ascend/dialect/copies.h"
#include "core/backend/ascend/dialect/pass.h"

namespace evokernel::compiler::ascend {

/// Writes passes over a layout's tiles as copies and vector calls, and declares the room that they took.
class PassWriter {
public:
    PassWriter(const Layout& layout, int buffers, Helpers& helpers, AscendKernel& kernel);

    Code& code() { return code_; }
    VectorCalls& calls() { return calls_; }
    TileCopies& copies() { return copies_; }
    const TileCopies& copies() const { return copies_; }
    Arithmetic& arithmetic() { return arithmetic_; }

    void write(const Pass& pass, bool compensates = false);

    /// Where a value lasts from one pass to the next. A row's gets a tensor of its own unless it is `place`d.
    TileValue held(BufferId buffer);
    void place(BufferId buffer, TileValue where) { places_[buffer] = std::move(where); }

    /// What a compensated sum has carried over.
    TileValue carried(const Stage& stage);

    /// Has `load` found where it was copied once, for all the rows.
    void share(const Access& load, TileValue where) { shared_.emplace_back(load, std::move(where)); }

    /// Whether the lanes that the kernel's `visible` leaves out must not count in reductions and stores.
    void hide_lanes(bool hides) { hides_ = hides; }

    Room room() const;

    /// Needs a `pipe`. `gaps` is the condition on which tiles must start as zeros, if there is one.
    void declare_tensors(Code& body, std::string_view gaps);

    /// The constants that follow from kLines and kWidth, or from a tile's `elements`.
    static void declare_capacities(Code& sizes, std::string_view elements = "kLines * kWidth");

private:
    /// Working in the queues' own tiles leaves room for larger ones. With one buffer it would stall the
    /// copies.
    bool works_in_queues() const { return buffers_ > 1; }
    bool has_choices() const { return calls_.uses_mask(); }

    const TileValue* shared(const Pass::Node& node) const;
    bool is_copied_in(const Pass::Node& node) const;
    bool is_stored_as_it_is(const Stage& stage, Spread spread) const;
    std::string borrow_result(const Pass& pass);
    bool fills_result(const Pass& pass, std::size_t position, Spread spread) const;
    std::optional<BufferId> lasts_in(const Pass& pass, const Stage& stage) const;
    std::string place_for(const Pass& pass, std::size_t position, Spread spread) const;
    TileValue compute(const Pass::Node& node, const std::vector<TileValue>& x,
                      const std::vector<TileValue>& spent, const std::string& destination);
    TileValue accumulate(const Pass::Node& node, TileValue value, std::vector<TileValue> spent, bool loops);
    void finish_stage(const Pass& pass, const Pass::Node& node, TileValue value, const std::string& result);
    TileValue whole(const Pass::Node& user, const TileValue& value, Number hidden,
                    std::vector<TileValue>& spent);

    const Layout& layout_;
    const Nest& nest_ = layout_.nest;
    int buffers_;
    bool works_in_result_ = false;
    bool hides_ = false;
    std::map<std::size_t, Number> hidden_;  ///< what the lanes of a node's value were last set to
    Arithmetic arithmetic_;
    Code code_;
    VectorCalls calls_;
    TileCopies copies_;
    std::map<BufferId, TileValue> places_;
    std::vector<std::pair<Access, TileValue>> shared_;
};

}  // namespace evokernel::compiler::ascend
