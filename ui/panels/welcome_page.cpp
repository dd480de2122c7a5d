#include <QPushButton>

#include "core/backend/target.h"
#include "core/task/task_files.h"
#include "ui/dialogs/dialogs.h"
#include "ui/models/table_model.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

std::vector<TableModel::Row> sample_rows() {
    std::vector<TableModel::Row> rows;
    for (const auto& name : sample_names()) {
        try {
            const auto first_line = qt(read_text_file(find_task_files(name).front())).section('\n', 0, 0);
            rows.push_back(
                {{{qt(name)}, {first_line.startsWith(R"(""")") ? QString(first_line).remove('"') : ""}},
                 0,
                 true});
        } catch (const Error& error) {
            rows.push_back({{{qt(name)}, {qt(error.what())}}});
        }
    }
    return rows;
}

}  // namespace

QWidget* make_welcome_page(Session& session) {
    auto* page = new QWidget;
    auto* title = make_label("welcome", "Turn a PyTorch operator into a verified, fast kernel");
    auto font = bold_font();
    font.setPointSizeF(font.pointSizeF() * 1.4);
    title->setFont(font);
    auto* model = new TableModel({"Sample", "What it is"});
    model->replace(sample_rows());
    auto* samples = make_table("samples", model, {25, 0});
    samples->setWordWrap(true);
    samples->verticalHeader()->setDefaultSectionSize(2 * samples->fontMetrics().height() + 6);
    samples->setFrameShape(QFrame::StyledPanel);
    samples->setCurrentIndex(model->match(model->index(0, 0), Qt::DisplayRole, "softmax").value(0));
    auto* target = make_choice("sample_target", qt(target_names()));
    auto* run = new QPushButton("Add and &start");
    auto* own = new QPushButton("Add your &own…");
    run->setObjectName("run_samples");
    run->setDefault(true);

    stack(*page,
          {title,
           make_label("",
                      "Try a sample, which needs no device and no model. Or drop a KernelBench file here, or "
                      "paste one with Ctrl+V."),
           samples, make_row({new QLabel("Target"), target, run, nullptr, own}, 0)},
          samples);
    page->layout()->setContentsMargins(18, 14, 18, 14);
    page->layout()->setSpacing(8);

    const auto start = [=, &session] {
        for (const auto& row : samples->selectionModel()->selectedRows())
            session.post(commands::AddTask{row.data().toString().toStdString(),
                                           {.target = target->currentText().toStdString()}});
        session.post(commands::Start{});
    };
    QObject::connect(run, &QPushButton::clicked, page, start);
    QObject::connect(samples, &QTableView::activated, page, start);
    QObject::connect(own, &QPushButton::clicked, page,
                     [page, &session] { open_add_task_dialog(session, {}, page); });
    session.on<events::Opened>(page, [target, &session] { target->setCurrentText(qt(session.target())); });
    return page;
}

}  // namespace evokernel::ui
