#include <QScrollBar>

#include "core/domain/verdict_text.h"
#include "core/workspace/line_changes.h"
#include "ui/editor/code_view.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

constexpr int kParent = -1;
constexpr int kBest = -2;
constexpr std::ptrdiff_t kMostListed = 500;

/// One side of a diff, padded so that its lines face the other's.
class Side {
public:
    Side(std::string_view source, CodeView::Marker marker) : lines_(split(source, '\n')), marker_(marker) {}

    int rows() const { return static_cast<int>(rows_.size()); }

    void add_unchanged(int until) {
        while (next_ < std::min<int>(until, static_cast<int>(lines_.size())))
            rows_.push_back({next_++, false});
    }

    void add_changed(int count, int rows) {
        for (int row = 0; row < rows; ++row) rows_.push_back({row < count ? next_++ : -1, true});
    }

    void show_in(CodeView& view, Language language) const {
        std::string text;
        for (const auto& row : rows_) text.append(row.line < 0 ? "" : lines_.at(row.line)).append("\n");
        view.show_source(text, language);
        const auto sign = marker_ == CodeView::AddedLine ? '+' : '-';
        for (int position = 0; const auto& [line, is_changed] : rows_) {
            view.label_line(position, line < 0 ? "" : qformat("{}{}", line + 1, is_changed ? sign : ' '));
            if (is_changed) view.markerAdd(position, line < 0 ? CodeView::FillerLine : marker_);
            ++position;
        }
    }

private:
    struct Row {
        int line;  ///< -1 for padding
        bool is_changed;
    };

    std::vector<std::string_view> lines_;
    CodeView::Marker marker_;
    std::vector<Row> rows_;
    int next_ = 0;
};

int common_start(const QString& one, const QString& other) {
    return static_cast<int>(std::ranges::mismatch(one, other).in1 - one.begin());
}

/// Highlights what lies between the common start and the common end of a changed line, if that is a small
/// part.
void highlight_difference(CodeView& before, CodeView& after, int row) {
    const auto old_text = before.text(row);
    const auto new_text = after.text(row);
    const int start = common_start(old_text, new_text);
    const auto end =
        std::mismatch(old_text.rbegin(), old_text.rend() - start, new_text.rbegin(), new_text.rend() - start)
            .first -
        old_text.rbegin();
    if (2 * (start + end) < std::max(old_text.size(), new_text.size())) return;
    before.highlight(row, start, static_cast<int>(old_text.size() - end), CodeView::RemovedLine);
    after.highlight(row, start, static_cast<int>(new_text.size() - end), CodeView::AddedLine);
}

class DiffPage : public QWidget {
public:
    explicit DiffPage(Session& session) : session_(session) {
        auto* sides = make_splitter(Qt::Horizontal, before_, after_, {1000, 1000});
        for (auto* view : {before_, after_}) {
            view->setReadOnly(true);
            view->setMarginWidth(1, 4);
            auto* other = view == before_ ? after_ : before_;
            for (const auto bar : {&CodeView::verticalScrollBar, &CodeView::horizontalScrollBar})
                connect((view->*bar)(), &QScrollBar::valueChanged, (other->*bar)(), &QScrollBar::setValue);
        }
        before_->setObjectName("diff_before");
        after_->setObjectName("diff_after");
        against_->setMinimumContentsLength(24);
        auto* previous = make_action(*this, "previous_change", "↑", "Shift+F7", "The previous change",
                                     [this] { go_to_change(current_ - 1); });
        auto* next = make_action(*this, "next_change", "↓", "F7", "The next change",
                                 [this] { go_to_change(current_ + 1); });
        stack(*this,
              {make_row({against_, nullptr, position_, make_button(previous), make_button(next)}), sides,
               summary_},
              sides);
        setFocusProxy(after_);

        const auto stale = refresh_lazily(*this, [this] { refresh(); });
        session.on<Selected, SizeChosen, SourceReplaced, EditChanged>(this, stale);
        connect(against_, &QComboBox::activated, this, stale);
    }

private:
    void list_choices(const ProblemRecord& record) {
        const auto chosen = against_->currentData();
        against_->clear();
        against_->addItem("Against its parent", kParent);
        against_->addItem("Against the best", kBest);
        for (auto attempt = record.attempts.end() - std::min(std::ssize(record.attempts), kMostListed);
             attempt != record.attempts.end(); ++attempt)
            against_->addItem(qformat("Against #{}, {}", attempt->number,
                                      session_.selection.describe_result(attempt->verdict)),
                              attempt->number - 1);
        against_->setCurrentIndex(std::max(against_->findData(chosen), 0));
    }

    /// An edit's parent is the attempt that it was made of.
    Place other_place(const Attempt& attempt, bool is_edited) const {
        const auto selection = session_.selection.place();
        const int choice = against_->currentData().toInt();
        if (choice == kParent) return is_edited ? selection : session_.find(attempt.parent).value_or(Place{});
        return choice == kBest ? session_.best_of(selection.problem) : Place{selection.problem, choice};
    }

    void refresh() {
        const auto* attempt = session_.selection.attempt();
        allow_unless(*against_, because(attempt == nullptr, "Select an attempt first."));
        if (attempt == nullptr) {
            compare("", "");
            return summary_->setText("Select an attempt to compare it with another.");
        }
        list_choices(*session_.selection.problem());
        const bool is_edited = session_.work.is_edited();
        const auto place = other_place(*attempt, is_edited);
        if (place.attempt < 0) other_ = {};
        if (place.attempt >= 0 && session_.outline(place).commit != other_.commit) {
            return session_.ask(requests::Attempts{{session_.outline(place)}}, this, [this](auto& read) {
                other_ = std::move(read.attempts.front());
                refresh();
            });
        }
        compare(other_.candidate.source.text(), session_.work.source().text());
        const auto name = [this](const Attempt& each) {
            return fmt::format("#{} ({})", each.number, session_.selection.describe_result(each.verdict));
        };
        summary_->setText(qformat("{} → {}: {} change{}", place.attempt < 0 ? "Nothing" : name(other_),
                                  is_edited ? "your edit" : name(*attempt), changes_.size(),
                                  changes_.size() == 1 ? "" : "s"));
    }

    void compare(const std::string& before, const std::string& after) {
        Side left(before, CodeView::RemovedLine);
        Side right(after, CodeView::AddedLine);
        changes_.clear();
        std::vector<int> paired_rows;
        for (const auto& change : line_changes(before, after)) {
            left.add_unchanged(change.old_start);
            right.add_unchanged(change.new_start);
            changes_.push_back(left.rows());
            for (int row = 0; row < std::min(change.old_count, change.new_count); ++row)
                paired_rows.push_back(left.rows() + row);
            left.add_changed(change.old_count, std::max(change.old_count, change.new_count));
            right.add_changed(change.new_count, std::max(change.old_count, change.new_count));
        }
        for (const auto& [side, view] : {std::pair{&left, before_}, std::pair{&right, after_}}) {
            side->add_unchanged(INT_MAX);
            side->show_in(*view, language_of("", session_.target()));
        }
        for (const int row : paired_rows) highlight_difference(*before_, *after_, row);
        const auto in_kernel = std::ranges::lower_bound(changes_, after_->first_line_of_interest());
        go_to_change(in_kernel == changes_.end() ? 0 : static_cast<int>(in_kernel - changes_.begin()));
    }

    void go_to_change(int change) {
        if (changes_.empty()) return position_->clear();
        current_ = std::clamp(change, 0, static_cast<int>(changes_.size()) - 1);
        position_->setText(qformat("Change {} of {} ", current_ + 1, changes_.size()));
        const int row = changes_[current_];
        const auto column = common_start(before_->text(row), after_->text(row));
        for (auto* view : {before_, after_}) {
            view->go_to_line(row);
            view->reveal_column(column);
        }
    }

    Session& session_;
    QComboBox* against_ = make_choice("diff_against", {});
    QLabel* summary_ = make_remark("diff_summary");
    QLabel* position_ = new QLabel;
    CodeView* before_ = new CodeView;
    CodeView* after_ = new CodeView;
    std::vector<int> changes_;  ///< the row at which each starts
    int current_ = 0;
    Attempt other_;
};

}  // namespace

QWidget* make_diff_page(Session& session) { return new DiffPage(session); }

}  // namespace evokernel::ui
