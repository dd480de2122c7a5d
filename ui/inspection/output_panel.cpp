#include "ui/models/table_model.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {

QWidget* make_output_panel(Session& session) {
    enum Column { kLine, kCore, kText };
    auto* panel = new QWidget;
    auto* model = new TableModel({"Line", "Core", "Printed in the first call"});
    auto* table = make_table("output", model, {6, 15, 0});
    auto* remark = make_remark("output_remark", "What printf and DumpTensor print appears here.");
    stack(*panel, {remark, table}, table);

    const auto printed = std::make_shared<std::vector<PrintedLine>>();
    on_opened(*table, [printed, &session](int row) {
        const auto& [file, line] = printed->at(row).place;
        session.publish(PanelWanted{"editor", line, file});
    });
    session.on<VerdictShown>(
        panel, refresh_lazily(*panel, [=, &session] {
            const auto* attempt = session.work.shown();
            *printed = attempt == nullptr ? std::vector<PrintedLine>() : attempt->verdict.printed;
            std::vector<TableModel::Row> rows;
            rows.reserve(printed->size());
            for (const auto& [place, core, text] : *printed)
                rows.push_back(
                    {{{place.line == 0 ? "" : QString::number(place.line)}, {qt(core)}, {qt(text)}}});
            remark->setVisible(rows.empty());
            model->replace(std::move(rows));
            table->setColumnHidden(
                kCore, std::ranges::all_of(*printed, [](const auto& line) { return line.core.empty(); }));
        }));
    return panel;
}

}  // namespace evokernel::ui
