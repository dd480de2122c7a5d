#include "ui/inspection/assembly_view.h"

namespace evokernel::ui {
namespace {

class Listing : public QAbstractTableModel {
public:
    void replace(std::vector<AssemblyLine> lines, const std::string& source) {
        beginResetModel();
        lines_ = std::move(lines);
        source_ = qt(source).split('\n');
        endResetModel();
    }

    int line_at(int row) const { return lines_[row].line; }

    int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(lines_.size());
    }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : 3; }

    QVariant data(const QModelIndex& index, int role) const override {
        if (!index.isValid()) return {};
        const auto& [text, line] = lines_[index.row()];
        if (role == Qt::ForegroundRole && index.column() > 0) return colours().muted;
        if (role == Qt::ForegroundRole && text.ends_with(':')) return colours().accent;
        if (role != Qt::DisplayRole) return {};
        if (index.column() == 0) return qt(text);
        if (line == 0 || (index.row() > 0 && line_at(index.row() - 1) == line)) return {};
        return index.column() == 1 ? QString::number(line) : source_.value(line - 1).trimmed();
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
        return QStringList{"Instruction", "Line", "Source"}.value(section);
    }

private:
    std::vector<AssemblyLine> lines_;
    QStringList source_;
};

/// The functions that have any line of a range, whole, since helpers are inlined into them.
std::vector<AssemblyLine> functions_with(const std::vector<AssemblyLine>& listing,
                                         std::pair<int, int> lines) {
    if (lines.first == 0) return listing;
    const auto names_function = [](const AssemblyLine& each) {
        return each.text.ends_with(':') && !each.text.starts_with('.');
    };
    const auto is_inside = [&](const AssemblyLine& each) {
        return lines.first <= each.line && each.line <= lines.second;
    };
    std::vector<AssemblyLine> kept;
    for (auto begin = listing.begin(); begin != listing.end();) {
        const auto end = std::find_if(begin + 1, listing.end(), names_function);
        if (std::any_of(begin + 1, end, is_inside)) kept.insert(kept.end(), begin, end);
        begin = end;
    }
    return kept;
}

class AssemblyView : public QWidget {
public:
    explicit AssemblyView(Session& session) : session_(session) {
        table_->setFont(code_font());
        table_->setAlternatingRowColors(false);
        table_->verticalHeader()->setDefaultSectionSize(table_->fontMetrics().height() + 1);
        stack(*this, {table_, status_}, table_);
        set_colour(*status_, &Colours::muted);
        session.on<VerdictShown, PartSelected>(this, refresh_lazily(*this, [this] { refresh(); }));
        connect(table_, &QTableView::doubleClicked, this, [this](const QModelIndex& index) {
            session_.publish(PanelWanted{"editor", model_->line_at(index.row())});
        });
    }

private:
    void refresh() {
        const auto* attempt = session_.work.shown();
        if (attempt == nullptr || attempt->candidate.source == source_) return show_listing();
        model_->replace({}, "");
        status_->setText("Compiling…");
        const auto source = attempt->candidate.source;
        session_.ask(requests::Assembly{session_.work.specimen(source)}, this,
                     [this, source](requests::Assembly& made) {
                         source_ = source;
                         listing_ = std::move(made.listing);
                         failure_ = made.failure;
                         show_listing();
                     });
    }

    void show_listing() {
        const auto& part = session_.parts.selected_name();
        const auto lines = lines_of_part(source_.text(), part);
        model_->replace(functions_with(listing_, lines), source_.text());
        status_->setText(!failure_.empty()
                             ? sentence(failure_)
                             : qformat("{} lines{}. Double-click one to go to its source.",
                                       model_->rowCount({}),
                                       lines.first == 0 ? "" : " of the functions with `" + part + "`"));
    }

    Session& session_;
    Source source_;
    std::vector<AssemblyLine> listing_;
    std::string failure_;
    Listing* model_ = new Listing;
    QTableView* table_ = make_table("assembly", model_, {48, 6, 0});
    QLabel* status_ = make_remark("assembly_status");
};

}  // namespace

QWidget* make_assembly_view(Session& session) { return new AssemblyView(session); }

}  // namespace evokernel::ui
