#include <QFileDialog>

#include "core/base/own_files.h"
#include "core/report/views.h"
#include "core/service/reporting.h"
#include "ui/models/table_model.h"
#include "ui/panels/panels.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/job.h"

namespace evokernel::ui {
namespace {

constexpr std::size_t kMostPlotted = 300;

/// What `evokernel report` says of this workspace: one table and one plot at a time.
class ReportPage : public QWidget {
public:
    explicit ReportPage(Session& session) : session_(session) {
        auto* plot = new QWidget;
        stack(*plot, {make_row({new QLabel("Plot "), plot_choice_}), &chart_}, &chart_);
        auto* parts = make_splitter(Qt::Vertical, table_, plot, {160, 220});
        for (auto* choice : {table_choice_, plot_choice_})
            choice->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        stack(*this, {make_row({new QLabel("Table "), table_choice_, make_button(save_)}), note_, parts},
              parts);
        setFocusProxy(table_choice_);
        table_->horizontalHeader()->setResizeContentsPrecision(20);
        connect(table_choice_, &QComboBox::activated, this, &ReportPage::show_table);
        connect(plot_choice_, &QComboBox::activated, this, &ReportPage::show_plot);
        session.on<events::Opened, events::AttemptRecorded, events::BaselineMeasured, events::Wished>(this,
                                                                                                      stale_);
    }

private:
    /// Intervals take a while on a large workspace, so the sums are done on another thread.
    void compute() {
        if (std::exchange(is_computing_, true)) {
            has_missed_news_ = true;
            return;
        }
        const auto finish = [this] {
            is_computing_ = false;
            if (std::exchange(has_missed_news_, false)) stale_();
        };
        std::vector<std::reference_wrapper<const ProblemRecord>> records;
        for (const auto& record : session_.problems()) {
            if (!session_.wishes(record.problem.id).is_archived) records.emplace_back(record);
        }
        job_.start(
            [this, finish, arm = report::Arm{session_.workspace().filename(), {run_of(records)}}](
                const Job::Tell& tell, const std::stop_token&) {
                auto made = std::make_shared<const report::Report>(report::make_report({arm}, {}));
                tell([this, finish, made] {
                    adopt(made);
                    finish();
                });
            },
            [this, finish](const QString& message) {
                note_->setText(message);
                finish();
            });
    }

    void adopt(std::shared_ptr<const report::Report> made) {
        report_ = std::move(made);
        tables_ = report::tables_of(*report_);
        plots_ = report::plots_of(*report_);
        const auto list = [](QComboBox& choice, const auto& parts, const QString& usual) {
            QStringList titles;
            for (const auto& part : parts) titles.append(qt(part.title));
            const auto chosen = choice.count() == 0 ? usual : choice.currentText();
            choice.clear();
            choice.addItems(titles);
            choice.setCurrentText(chosen);
        };
        list(*table_choice_, tables_, "Kernels");
        list(*plot_choice_, plots_, "Speed-up over the first draft");
        allow_unless(*save_, because(tables_.empty(), "There is nothing to report yet."));
        show_table();
        show_plot();
    }

    /// A short, wide table is turned on its side, so that it fits.
    void show_table() {
        set_colour(*note_, &Colours::muted);
        if (tables_.empty())
            return note_->setText(
                "Rates, speed-ups and costs appear here once a generator has made an attempt.");
        auto table = tables_[table_choice_->currentIndex()];
        // The first column names this workspace, and is worth its room only if it also tells targets apart.
        if (report_->summaries.size() == 1 || table.title == "Kernels") {
            for (auto& row : table.rows) row.erase(row.begin());
        }
        const auto columns = table.rows.front().size();
        const bool is_turned = table.rows.size() == 2 && columns > 4;
        const auto cell = [&](std::size_t row, std::size_t column) -> TableModel::Cell {
            const auto& cells = table.rows[is_turned ? column : row];
            const auto place = is_turned ? row : column;
            return place < cells.size() ? TableModel::Cell{qt(cells[place].text), cells[place].number}
                                        : TableModel::Cell{};
        };
        QStringList headings;
        std::vector<TableModel::Row> rows((is_turned ? columns : table.rows.size()) - 1);
        for (std::size_t column = 0; column < (is_turned ? table.rows.size() : columns); ++column) {
            headings.append(cell(0, column).text);
            for (std::size_t row = 0; row < rows.size(); ++row)
                rows[row].cells.push_back(cell(row + 1, column));
        }
        note_->setText(qt(table.note));
        model_->replace(headings, std::move(rows));
        table_->resizeColumnsToContents();
        table_->horizontalHeader()->setStretchLastSection(true);
    }

    void show_plot() {
        if (plots_.empty()) return;
        const auto& plot = plots_[plot_choice_->currentIndex()];
        const std::array palette{colours().accent, colours().good, colours().violet, colours().warning,
                                 colours().teal};
        std::vector<Chart::Curve> curves;
        for (const auto& series : plot.series) {
            const auto style = series.points.size() == 1 ? Chart::Style::Dots
                               : curves.size() % 2 == 0  ? Chart::Style::Line
                                                         : Chart::Style::Dashes;
            Chart::Curve curve{qt(series.name), style, palette[curves.size() % palette.size()]};
            for (std::size_t i = 0; i < series.points.size(); i += series.points.size() / kMostPlotted + 1)
                curve.points.append({series.points[i].x, series.points[i].y});
            curves.push_back(std::move(curve));
        }
        if (!plot.logarithmic)
            curves.push_back({"", Chart::Style::Line, Qt::transparent, {{1, 0}, {1, 100}}});
        chart_.draw(std::move(curves), {qt(plot.x_label), false, true}, {qt(plot.y_label), plot.logarithmic});
    }

    void save() try {
        const fs::path file =
            QFileDialog::getSaveFileName(this, "Save the report", "report.html",
                                         "A page, a spreadsheet or data (*.html *.csv *.json)")
                .toStdString();
        if (file.empty()) return;
        replace_file(file, (file.extension() == ".csv"    ? report::to_csv
                            : file.extension() == ".json" ? report::to_json
                                                          : report::to_html)(*report_));
        session_.announce(qformat("The report is in {}.", file.string()));
    } catch (const std::runtime_error& error) {
        session_.fail(sentence(error.what()));
    }

    Session& session_;
    std::shared_ptr<const report::Report> report_;
    std::vector<report::Table> tables_;
    std::vector<report::Plot> plots_;
    bool is_computing_ = false;
    bool has_missed_news_ = false;
    QComboBox* table_choice_ = make_choice("report_table", {});
    QComboBox* plot_choice_ = make_choice("report_plot", {});
    QLabel* note_ = make_remark("report_note");
    TableModel* model_ = new TableModel;
    QTableView* table_ = make_table("report", model_);
    Chart& chart_ = *new Chart("report_chart");
    QAction* save_ = make_action(*this, "save_report", "Save…", "Ctrl+S",
                                 "Save the whole report as HTML, CSV or JSON", [this] {
                                     if (report_) save();
                                 });
    Act stale_ = refresh_lazily(*this, [this] { compute(); });
    Job job_{*this};
};

}  // namespace

QWidget* make_report_page(Session& session) { return new ReportPage(session); }

}  // namespace evokernel::ui
