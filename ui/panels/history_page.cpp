#include <QDateTime>
#include <QSortFilterProxyModel>

#include "ui/dialogs/form_dialog.h"
#include "ui/editor/code_view.h"
#include "ui/models/table_model.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

/// A longer file would hold the window up.
constexpr std::size_t kLongestShownFile = 1 << 20;

/// The workspace's git history: its commits, and the files of each.
class HistoryPage : public QWidget {
public:
    explicit HistoryPage(Session& session) : session_(session) {
        model_->setParent(this);
        filtered_->setSourceModel(model_);
        filtered_->setFilterKeyColumn(-1);
        filtered_->setFilterCaseSensitivity(Qt::CaseInsensitive);
        set_column_widths(*table_->horizontalHeader(), {10, 0, 16, 12, 16});
        text_->setObjectName("history_text");
        text_->setReadOnly(true);
        file_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        auto* files = new QWidget;
        stack(*files, {make_row({file_, make_button(select_)}), text_}, text_);
        auto* both = make_splitter(Qt::Vertical, table_, files, {200, 280});
        stack(*this, {make_row({filter_}), both}, both);
        setFocusProxy(table_);
        connect(filter_, &QLineEdit::textChanged, filtered_, &QSortFilterProxyModel::setFilterFixedString);
        connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
                &HistoryPage::read_files);
        connect(table_, &QTableView::doubleClicked, select_, &QAction::trigger);
        connect(file_, &QComboBox::activated, this, &HistoryPage::show_file);
        session.on<events::Opened, events::AttemptRecorded, events::MemoryChanged>(
            this, refresh_lazily(*this, [this] { read_commits(); }));
    }

private:
    void read_commits() {
        if (!session_.is_open()) return;
        session_.ask(requests::Commits{}, this, [this](requests::Commits& read) {
            if (!read.failure.empty()) return session_.fail(sentence(read.failure));
            const auto wanted = !commit_.empty() || session_.selection.attempt() == nullptr
                                    ? commit_
                                    : session_.selection.attempt()->commit;
            commits_ = std::move(read.commits);
            std::vector<TableModel::Row> rows;
            rows.reserve(commits_.size());
            for (const auto& [hash, author, seconds, message, branches] : commits_)
                rows.push_back({{{qt(hash.substr(0, 8))},
                                 {qt(message).section('\n', 0, 0), std::nullopt, qt(message)},
                                 {qt(join(branches, ", "))},
                                 {qt(author)},
                                 {QDateTime::fromSecsSinceEpoch(seconds).toString("yyyy-MM-dd HH:mm")}}});
            model_->replace(std::move(rows));
            const auto found = std::ranges::find(commits_, wanted, &LoggedCommit::hash);
            table_->setCurrentIndex(filtered_->mapFromSource(
                model_->index(found == commits_.end() ? 0 : static_cast<int>(found - commits_.begin()), 0)));
            read_files();
        });
    }

    void read_files() {
        const auto index = filtered_->mapToSource(table_->currentIndex());
        const auto commit = index.isValid() ? commits_[index.row()].hash : "";
        allow_unless(*select_, because(!session_.find(commit), "Select the commit of an attempt first."));
        if (commit.empty() || std::exchange(commit_, commit) == commit) return;
        session_.ask(requests::CommitFiles{commit}, text_, [this](requests::CommitFiles& read) {
            if (!read.failure.empty()) session_.fail(sentence(read.failure));
            files_ = std::move(read.files);
            const auto chosen = file_->currentText();
            file_->clear();
            for (const auto& [name, text] : files_) file_->addItem(qt(name));
            const int kept = file_->findText(chosen);
            file_->setCurrentIndex(kept >= 0 ? kept
                                             : std::max(file_->findText("kernel.", Qt::MatchStartsWith), 0));
            show_file();
        });
    }

    void show_file() {
        const auto name = file_->currentText().toStdString();
        const auto place = session_.find(commit_);
        text_->show_source(abridge(files_[name], kLongestShownFile),
                           language_of(name, place ? session_.outline(*place).target : ""));
    }

    Session& session_;
    std::vector<LoggedCommit> commits_;
    std::string commit_;
    ProjectFiles files_;
    QLineEdit* filter_ = make_line("history_filter", "Filter the latest commits");
    TableModel* model_ = new TableModel({"Commit", "Message", "Branch", "Author", "When"});
    QSortFilterProxyModel* filtered_ = new QSortFilterProxyModel;
    QTableView* table_ = make_table("history", filtered_);
    QComboBox* file_ = make_choice("history_file", {});
    CodeView* text_ = new CodeView;
    QAction* select_ =
        make_action(*this, "history_select", "Select this attempt", "", "Have every panel show it", [this] {
            if (const auto place = session_.find(commit_)) session_.selection.go_to(*place);
        });
};

}  // namespace

QWidget* make_history_page(Session& session) { return new HistoryPage(session); }

}  // namespace evokernel::ui
