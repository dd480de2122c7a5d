#include "core/compiler/loops/loops.h"

namespace evokernel::compiler {
namespace {

class LoopChecker {
public:
    LoopChecker(const Nest& nest, const Tiling& tiling) : nest_(nest), tiling_(tiling) {}

    std::optional<std::string> fault_in(const Loops& loops) {
        for (const auto& loop : loops.shared) enter(loop, nest_.rows);
        if (open_ != all_before(nest_.rows.size()))
            note("its shared loops do not cover each axis of its rows once");
        check(loops.body, false);
        if (done_ != nest_.stages.size()) note("a stage is never done");
        return fault_;
    }

private:
    static std::multiset<std::size_t> all_before(std::size_t end) {
        const auto axes = axis_range(0, end);
        return {axes.begin(), axes.end()};
    }

    void note(std::string_view fault) {
        if (!fault_) fault_ = fmt::format("in the nest of `{}`, {}", nest_.name(), fault);
    }

    void enter(const Loop& loop, const Extents& extents) {
        const bool has_axes =
            std::ranges::all_of(loop.axes, [&](std::size_t axis) { return axis < extents.size(); });
        if (!has_axes || loop.extent != element_count(pick(extents, loop.axes)))
            note(fmt::format("the loop over {} has the wrong length", loop.index));
        if (loop.step < 1 || (loop.step > 1 && !loop.is_over_tiles()))
            note(fmt::format("the loop over {} steps over elements", loop.index));
        open_.insert(loop.axes.begin(), loop.axes.end());
    }

    void check_work(const Statement& statement, bool is_in_stream) {
        for (const auto& stage : statement.stages) {
            if (&stage != nest_.stages.data() + done_++)
                note(fmt::format("`{}` is out of order", stage.name));
            if (is_in_stream != (nest_.has_inner_stream() && stage.is_streamed))
                note(fmt::format("`{}` is on the wrong side of the stream's loop", stage.name));
            if (statement.kind != Statement::Kind::Work || statement.how.is_whole) continue;
            if (started_ != &stage) note(fmt::format("`{}` is not started", stage.name));
            auto covered = open_;
            if (tiling_.spans(kTerms) && !covered.contains(stage.extents.size() - 1))
                covered.insert(stage.extents.size() - 1);
            if (covered != all_before(stage.extents.size()))
                note(fmt::format("the loops and the tile of `{}` do not cover each of its axes once",
                                 stage.name));
        }
    }

    void check(const std::vector<Statement>& body, bool is_in_stream) {
        using Kind = Statement::Kind;
        for (const auto& statement : body) {
            const auto outer = open_;
            if (statement.kind == Kind::Loop) enter(statement.loop, statement.stage().extents);
            if (statement.kind == Kind::Start && std::exchange(started_, &statement.stage()) != nullptr)
                note("a stage is not finished");
            if (statement.kind == Kind::Finish && std::exchange(started_, nullptr) != &statement.stage())
                note("a stage is finished that was not started");
            if (statement.kind == Kind::Work || statement.kind >= Kind::Carry)
                check_work(statement, is_in_stream);
            check(statement.body, is_in_stream || statement.kind == Kind::Pieces);
            open_ = outer;
        }
    }

    const Nest& nest_;
    const Tiling& tiling_;
    std::multiset<std::size_t> open_;  ///< the axes of the loops that are open
    const Stage* started_ = nullptr;
    std::size_t done_ = 0;
    std::optional<std::string> fault_;
};

}  // namespace

std::optional<std::string> fault_in(const Nest& nest, const Tiling& tiling, const Loops& loops) {
    return LoopChecker(nest, tiling).fault_in(loops);
}

}  // namespace evokernel::compiler
