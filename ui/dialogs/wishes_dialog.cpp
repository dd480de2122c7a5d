#include <QListWidget>
#include <QSpinBox>

#include "core/service/explanation.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/form_dialog.h"

namespace evokernel::ui {
namespace {

/// What holds for one task alone. A rule that is unticked is dropped.
class WishesDialog : public FormDialog {
public:
    WishesDialog(Session& session, QWidget* parent)
        : FormDialog("wishes_dialog", qt(session.selection.problem()->problem.label()), "Save", parent),
          session_(session) {
        const auto& wishes = session.wishes(record_.problem.id);
        budget_->setObjectName("own_budget");
        budget_->setRange(0, 1000000);
        budget_->setSpecialValueText(
            qformat("The workspace's, {}", session.configuration().settings.method.budget));
        budget_->setValue(wishes.budget.value_or(0));
        notes_->setFont(font());
        notes_->setPlainText(qt(wishes.notes));
        rules_->setObjectName("own_rules");
        list_rules(wishes);
        Usage spent;
        for (const auto& attempt : record_.attempts) spent += attempt.usage;
        const auto usage = describe_usage(spent);
        form().addRow("&Budget", budget_);
        form().addRow("Spent", make_label("own_spend", qformat("{} attempt{}{}", record_.generated(),
                                                               record_.generated() == 1 ? "" : "s",
                                                               usage.empty() ? "" : ", " + usage)));
        form().addRow("Standing &notes", notes_);
        form().addRow("&Rules", rules_);
        form().addRow(
            "",
            make_label(
                "", "To add one, freeze or aim at a part in Parts, or pin or ban an item “for this task”."));
        resize(minimumWidth(), 24 * fontMetrics().height());
    }

private:
    void add_rule(const QString& text, Act drop) {
        (new QListWidgetItem(text, rules_))->setCheckState(Qt::Checked);
        drops_.push_back(std::move(drop));
    }

    void list_rules(const TaskWishes& wishes) {
        const auto& problem = record_.problem;
        const auto changing = [this](const std::function<void(TaskWishes&)>& change) {
            return [=, this] { session_.wish(record_.problem.id, change); };
        };
        if (!wishes.aim.empty())
            add_rule("Aim at " + qt(wishes.aim), changing([](TaskWishes& own) { own.aim.clear(); }));
        for (const auto& part : wishes.frozen)
            add_rule("Freeze " + qt(part.name),
                     changing([part](TaskWishes& own) { std::erase(own.frozen, part); }));
        const auto& memory = session_.memory();
        const Reach reach{.task = problem.task.name};
        for (int position = 0; position < memory.size(); ++position) {
            const auto& row = memory.at(position);
            if (std::ranges::count(row.item.exceptions, reach, &SteeringRule::reach) == 0 ||
                !memory.stands_for(row, problem.target))
                continue;
            const auto steering = row.item.steering_for(reach);
            if (steering != Steering::Free)
                add_rule(
                    qformat("{} “{}”", steering == Steering::Pinned ? "Pin" : "Ban", row.item.title),
                    [=, this, item = row.item.id] { session_.memory_edits.toggle(item, steering, reach); });
        }
    }

    void submit() override {
        for (int row = 0; row < rules_->count(); ++row) {
            if (rules_->item(row)->checkState() == Qt::Unchecked) drops_[row]();
        }
        session_.wish(record_.problem.id, [this](TaskWishes& wishes) {
            wishes.budget = budget_->value() == 0 ? std::nullopt : std::optional(budget_->value());
            wishes.notes = notes_->toPlainText().trimmed().toStdString();
        });
    }

    Session& session_;
    const ProblemRecord& record_ = *session_.selection.problem();
    QSpinBox* budget_ = new QSpinBox;
    QPlainTextEdit* notes_ =
        make_text_box("own_notes", "For every prompt of this task. The built-in generator reads none.");
    QListWidget* rules_ = new QListWidget;
    std::vector<Act> drops_;
};

}  // namespace

void open_wishes_dialog(Session& session, QWidget* parent) { (new WishesDialog(session, parent))->open(); }

}  // namespace evokernel::ui
