#pragma once

#include "core/backend/ascend/dialect/matrices.h"
#include "core/backend/ascend/dialect/pass_writer.h"

namespace evokernel::compiler::ascend {

/// When the vector cores do a chain's stage. The last three come a piece behind the first two.
enum class Phase { StartOfRows, Terms, StartOfColumns, Columns, End };

struct ChainTiles {
    std::int64_t share = 0;  ///< of a block's rows, that one core has room for
    std::int64_t term_lines = 0;
    std::int64_t column_lines = 0;
    std::int64_t strip = 0;  ///< the pitch of a whole piece's terms
    std::int64_t pitch = 0;  ///< that of the columns
};

/// All of a chain but its products, as passes over a tile of the rows from the kernel's `done` on.
class VectorHalf {
public:
    /// A value that one phase leaves for another.
    struct Lasting {
        BufferId buffer = 0;
        std::string name;
        bool has_columns = false;
        bool is_handed_back = false;  ///< to a phase that comes a piece behind
    };

    VectorHalf(const Site& site, int buffers, Helpers& helpers, AscendKernel& kernel);

    bool is_possible() const;

    /// The largest that fit the unified buffer, for a block of so many rows.
    std::optional<ChainTiles> tiles_for(std::int64_t rows) const;

    std::span<const Stage> stages(Phase phase) const;
    const Code& code(Phase phase) const { return codes_.at(static_cast<std::size_t>(phase)); }
    const std::vector<Lasting>& lasting() const { return lasting_; }
    PassWriter& writer() { return writer_; }

private:
    static constexpr std::size_t kPhases = 5;

    Nest without_products();
    void find_lasting_values();
    void write_phase(Phase phase);

    const Site& site_;
    Chain chain_;
    std::array<std::size_t, kPhases> ends_{};  ///< of each phase's stages
    Nest rest_;
    Layout layout_;
    PassWriter writer_;
    std::vector<Lasting> lasting_;
    std::array<Code, kPhases> codes_;
};

}  // namespace evokernel::compiler::ascend
