#include <QPainter>

#include "core/service/explanation.h"
#include "ui/models/table_model.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

QBrush brush_of(char cell) {
    if (cell == 'U') return {colours().violet, Qt::BDiagPattern};
    if (cell == 'N') return {colours().warning, Qt::DiagCrossPattern};
    return colours().tint(colours().bad, 0.3 + 0.7 * (cell - '1') / 8);
}

/// Where in an output the wrong elements lie.
class MapView : public QWidget {
public:
    void show_map(std::vector<std::string> map) {
        map_ = std::move(map);
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.fillRect(rect(), colours().paper);
        if (map_.empty() || map_.front().empty()) return;
        const int line = fontMetrics().height();
        const QRect frame = rect().adjusted(6, 4, -6, -line - 6);
        const auto edge = [](int start, int length, std::size_t part, std::size_t parts) {
            return start + static_cast<int>(length * part / parts);
        };
        for (std::size_t row = 0; row < map_.size(); ++row) {
            const auto& cells = map_[row];
            for (std::size_t column = 0; column < cells.size(); ++column) {
                if (cells[column] == '.') continue;
                const QPoint from(edge(frame.left(), frame.width(), column, cells.size()),
                                  edge(frame.top(), frame.height(), row, map_.size()));
                const QPoint to(edge(frame.left(), frame.width(), column + 1, cells.size()),
                                edge(frame.top(), frame.height(), row + 1, map_.size()));
                painter.fillRect(QRect(from, to - QPoint(1, 1)), brush_of(cells[column]));
            }
        }
        painter.setPen(colours().muted);
        painter.drawRect(frame);
        for (int x = frame.left();
             const auto& [cell, name] :
             {std::pair{'9', "wrong"}, std::pair{'N', "NaN or inf"}, std::pair{'U', "unwritten"}}) {
            painter.fillRect(x, frame.bottom() + 6, line - 4, line - 4, brush_of(cell));
            painter.drawText(x + line, frame.bottom() + 4 + fontMetrics().ascent(), name);
            x += line + fontMetrics().horizontalAdvance(name) + 8;
        }
    }

private:
    std::vector<std::string> map_;
};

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
    stack(*panel, {heading, parts}, parts);
    const auto stale = refresh_lazily(*panel, [=, &session] {
        const auto* attempt = session.selection.attempt();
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
    session.on<Selected>(panel, stale);
    return panel;
}

}  // namespace evokernel::ui
