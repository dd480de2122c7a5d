#include "core/service/explanation.h"
#include "ui/inspection/map_view.h"
#include "ui/models/table_model.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

std::vector<TableModel::Row> rows_of(const Mismatch& mismatch) {
    std::vector<TableModel::Row> rows;
    for (const auto& [list, kind] :
         {std::pair{&mismatch.worst, "worst"}, std::pair{&mismatch.first, "first"}}) {
        for (const auto& [index, expected, actual, error] : *list) {
            const bool is_listed = std::ranges::any_of(rows, [place = qt(index)](const TableModel::Row& row) {
                return row.cells.front().text == place;
            });
            if (!is_listed)
                rows.push_back({{{qt(index), std::nullopt, qformat("among the {}", kind)},
                                 {qt(expected)},
                                 {qt(actual)},
                                 {qt(error)}},
                                0,
                                rows.empty()});
        }
    }
    return rows;
}

}  // namespace

QWidget* make_mismatch_panel(Session& session) {
    auto* panel = new QWidget;
    auto* heading = make_remark("mismatch_heading");
    auto* map = new MapView;
    auto* model = new TableModel({"Worst first", "Expected", "Actual", "Error"});
    auto* table = make_table("wrong_elements", model, {0, 0, 0, 9});
    auto* parts = make_splitter(Qt::Horizontal, map, table, {260, 380});
    auto* open = make_action(*panel, "open_tensors", "Beside PyTorch's", "",
                             "Run it again, and show the first wrong part's tensors beside PyTorch's",
                             [&session] { session.publish(PanelWanted{"tensors"}); });
    auto* top = make_row({heading, make_button(open)}, 2);
    static_cast<QBoxLayout*>(top->layout())->setStretch(0, 1);
    stack(*panel, {top, parts}, parts);
    const auto stale = refresh_lazily(*panel, [=, &session] {
        const auto* attempt = session.work.shown();
        const auto mismatch =
            attempt == nullptr ? Mismatch{} : attempt->verdict.mismatch.value_or(Mismatch{});
        heading->setText(mismatch.wrong == 0
                             ? "If the selected attempt's output is wrong, this shows where."
                             : qformat("{} wrong elements in {}.{}{}", mismatch.wrong, describe_map(mismatch),
                                       mismatch.inputs.empty() ? "" : "\nBehind the first: ",
                                       join(mismatch.inputs, "; ")));
        map->show_map(mismatch.map);
        model->replace(rows_of(mismatch));
    });
    session.on<VerdictShown>(panel, stale);
    return panel;
}

}  // namespace evokernel::ui
