#include <QScrollBar>
#include <QTabWidget>

#include "core/backend/target.h"
#include "ui/inspection/buffer_model.h"
#include "ui/models/table_model.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

/// A table whose rows each lead to a line of the kernel.
class LinkedTable {
public:
    LinkedTable(Session& session, const QString& name, const QStringList& headings,
                const std::vector<int>& widths)
        : model_(new TableModel(headings)), view(make_table(name, model_, widths)) {
        on_opened(*view, [this, &session](int row) {
            session.publish(PanelWanted{"editor", lines_[row].line, lines_[row].file});
        });
    }

    /// The line goes in the first column.
    void add(const SourceLine& line, const std::vector<std::string>& texts) {
        auto& row =
            coming_.emplace_back(line, TableModel::Row{{{line.line == 0 ? "" : QString::number(line.line)}}})
                .second;
        for (const auto& text : texts) row.cells.push_back({qt(text)});
    }

    void finish() {
        lines_.clear();
        std::vector<TableModel::Row> rows;
        for (auto& [line, row] : std::exchange(coming_, {})) {
            lines_.push_back(line);
            rows.push_back(std::move(row));
        }
        model_->replace(std::move(rows));
    }

private:
    TableModel* model_;
    std::vector<SourceLine> lines_;
    std::vector<std::pair<SourceLine, TableModel::Row>> coming_;

public:
    QTableView* const view;
};

/// The first argument of the call that made it.
std::string name_of_buffer(const std::string& source) {
    const auto name = qt(source).section("InitBuffer(", 1).section(',', 0, 0);
    return name.isEmpty() ? source : name.toStdString();
}

/// Where the kernel is paused, and what its core holds.
class DebuggerPanel : public QWidget {
public:
    explicit DebuggerPanel(Session& session) : session_(session) {
        buffer_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        core_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        core_->setToolTip("Go to the first call of another core, or of another launch");
        values_->setSelectionBehavior(QAbstractItemView::SelectItems);
        values_->verticalHeader()->show();
        values_->horizontalHeader()->setDefaultSectionSize(10 * fontMetrics().horizontalAdvance('0'));
        values_->horizontalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
        auto* buffers = new QWidget;
        stack(*buffers, {make_row({buffer_, type_}, 2), values_}, values_);
        auto* tabs = new QTabWidget;
        tabs->setDocumentMode(true);
        tabs->addTab(buffers, "Buffers");
        tabs->addTab(queues_.view, "Queues");
        tabs->addTab(flags_.view, "Flags");
        tabs->addTab(pipes_.view, "Pipes");
        tabs->addTab(frames_.view, "Stack");
        pipes_.view->hideColumn(0);
        stack(*this, {steps_, place_, make_row({core_, make_button(stay_)}, 2), tabs}, tabs);
        connect(core_, &QComboBox::activated, this, [this](int visit) {
            debugging_.step(DebugMove::Kind::ToCall, debugging_.state()->visits.at(visit).first_call);
        });
        for (auto* choice : {buffer_, type_})
            connect(choice, &QComboBox::activated, this, &DebuggerPanel::show_values);
        session.on<Selected>(this, [this] {
            const auto& outputs = session_.selection.problem()->problem.outputs;
            if (!outputs.empty()) type_->setCurrentText(qt(name_of(outputs.front().dtype)));
        });
        session.on<DebuggingChanged>(this, refresh_lazily(*this, [this] { refresh(); }));
    }

private:
    /// The window's own commands, which are made after its panels.
    void add_buttons() {
        auto& row = *static_cast<QBoxLayout*>(steps_->layout());
        if (row.count() > 1) return;
        for (const auto* name : {"debug", "next_line", "next_call", "step_back", "end_debugging"}) {
            if (auto* action = window()->findChild<QAction*>(name))
                row.insertWidget(row.count() - 1, make_button(action));
        }
    }

    void refresh() {
        add_buttons();
        allow_unless(*core_, debugging_.obstacle_to_stepping());
        if (debugging_.is_moving()) return place_->setText("Running to the next pause…");
        static const DebugState none;
        const auto& state = debugging_.state() == nullptr ? none : *debugging_.state();
        place_->setText(
            state.call == 0
                ? "Click beside a line's number, or press F9, for a breakpoint. Then choose Debug."
                : qformat(
                      "Before {} at line {}, in pass {} of that line on {}. This is call {} of {}, on {}. {}",
                      state.name, state.line.line, state.pass, state.visits.at(state.visit).core, state.call,
                      state.calls, state.trial, abridge(state.remark, 400)));
        list_cores(state);
        list_buffers(state);
        for (const auto& [from, to, depth, states, line] : state.queues)
            queues_.add(line, {fmt::format("{} → {}", from, to), std::to_string(depth), states});
        for (const auto& [what, line] : state.flags) flags_.add(line, {what});
        for (const auto& [pipe, microseconds] : state.pipes)
            pipes_.add({}, {pipe, fmt::format("{:.3f} us", microseconds)});
        for (const auto& frame : state.stack) frames_.add(frame, {source_at(frame)});
        for (auto* table : {&queues_, &flags_, &pipes_, &frames_}) table->finish();
    }

    std::string source_at(const SourceLine& place) const {
        auto files = session_.work.source().files(find_target(session_.target()).candidate_file());
        const auto lines = split(files[place.file], '\n');
        return place.line > 0 && place.line <= std::ssize(lines) ? std::string(trim(lines[place.line - 1]))
                                                                 : place.file;
    }

    void list_cores(const DebugState& state) {
        QStringList names;
        for (const auto& visit : state.visits)
            names.append(qformat("Launch {}, {}", visit.launch, visit.core));
        if (std::exchange(cores_, names) != names) {
            core_->clear();
            core_->addItems(names);
        }
        core_->setCurrentIndex(static_cast<int>(state.visit));
    }

    void list_buffers(const DebugState& state) {
        const auto chosen = buffer_->currentData();
        buffer_->clear();
        for (const auto& [space, start, bytes, line] : state.buffers) {
            buffer_->addItem(line.line == 0
                                 ? qformat("All of {}", space)
                                 : qformat("{}, line {}: {} of {}", name_of_buffer(source_at(line)),
                                           line.line, format_bytes(static_cast<std::int64_t>(bytes)), space),
                             qformat("{} {}", start, bytes));
        }
        const auto source = std::ranges::find_if(state.buffers, [&](const DebugState::Buffer& buffer) {
            return state.source && buffer.start <= *state.source &&
                   *state.source < buffer.start + buffer.bytes;
        });
        const bool has_source = source != state.buffers.end();
        buffer_->setCurrentIndex(has_source ? static_cast<int>(source - state.buffers.begin())
                                            : std::max(buffer_->findData(chosen), 0));
        show_values();
        if (!has_source) return;
        values_->setCurrentIndex(values_model_->index_of(*state.source - source->start));
        values_->scrollTo(values_->currentIndex(), QAbstractItemView::PositionAtCenter);
    }

    void show_values() {
        const auto* state = debugging_.state();
        const auto top =
            std::pair(values_->horizontalScrollBar()->value(), values_->verticalScrollBar()->value());
        const auto current = std::pair(values_->currentIndex().row(), values_->currentIndex().column());
        if (state == nullptr || buffer_->currentIndex() < 0)
            return values_model_->show_buffer({}, nullptr, type_->currentText());
        values_model_->show_buffer(*state, &state->buffers.at(buffer_->currentIndex()), type_->currentText());
        values_->setCurrentIndex(values_model_->index(current.first, current.second));
        values_->horizontalScrollBar()->setValue(top.first);
        values_->verticalScrollBar()->setValue(top.second);
    }

    Session& session_;
    Debugging& debugging_ = session_.debugging;
    QStringList cores_;
    QWidget* steps_ = make_row({nullptr}, 2);
    QLabel* place_ = make_remark("paused_at");
    QComboBox* core_ = make_choice("debug_core", {});
    QAction* stay_ =
        make_toggle(*this, "stay_on_core", "Only this core", "Continue passes over other cores' breakpoints",
                    [this](bool stays) { debugging_.stays_on_core = stays; });
    QComboBox* buffer_ = make_choice("debug_buffer", {});
    QComboBox* type_ = make_choice("debug_type", BufferModel::type_names());
    BufferModel* values_model_ = new BufferModel;
    QTableView* values_ = make_table("buffer_values", values_model_);
    LinkedTable queues_{session_, "debug_queues", {"Line", "Between", "Depth", "Its buffers"}, {6, 20, 7, 0}};
    LinkedTable flags_{session_, "debug_flags", {"Line", "Set, and not yet waited for"}, {6, 0}};
    LinkedTable pipes_{session_, "debug_pipes", {"", "Pipe", "Has reached, modelled"}, {1, 14, 0}};
    LinkedTable frames_{session_, "debug_stack", {"Line", "Call"}, {6, 0}};
};

}  // namespace

QWidget* make_debugger_panel(Session& session) { return new DebuggerPanel(session); }

}  // namespace evokernel::ui
