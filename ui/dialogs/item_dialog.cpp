#include <QCheckBox>
#include <QUuid>

#include "core/backend/target.h"
#include "core/compiler/schedule/step.h"
#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/form_dialog.h"

namespace evokernel::ui {
namespace {

QString text_of(const std::optional<Recipe>& recipe) {
    return recipe ? qt(recipe->in_one_line()) : QString();
}

class ItemDialog : public FormDialog {
public:
    ItemDialog(Session& session, MemoryItem item, QWidget* parent)
        : FormDialog("item_dialog", item.id.empty() ? "Add a memory item" : "Edit a memory item", "Save",
                     parent),
          session_(session),
          item_(std::move(item)) {
        text_->setFont(font());
        text_->setPlainText(qt(item_.text));
        code_->setPlainText(qt(item_.code));
        allow_unless(*kind_, because(!item_.id.empty(),
                                     "An item keeps its kind, since its values were earned as one."));
        std::vector<QWidget*> boxes;
        for (const auto& target : target_names()) {
            auto* box = targets_.emplace_back(target, new QCheckBox(qt(target))).second;
            box->setChecked(item_.id.empty() ? target == session.target()
                                             : std::ranges::count(item_.targets, target) > 0);
            boxes.push_back(box);
        }
        boxes.push_back(nullptr);
        form().addRow("&Title", title_);
        form().addRow("Te&xt", text_);
        form().addRow("&Code", code_);
        form().addRow("&Kind", kind_);
        form().addRow("Targets", make_row(boxes, 0));
        form().addRow("Ta&gs", tags_);
        form().addRow("API &names", names_);
        form().addRow("&Recipe", recipe_);
        resize(minimumWidth(), 32 * fontMetrics().height());
    }

private:
    void submit() override {
        auto item = item_;
        item.title = title_->text().trimmed().toStdString();
        item.text = text_->toPlainText().toStdString();
        item.code = code_->toPlainText().toStdString();
        item.kind = parse_name<ItemKind>(kind_->currentText().toStdString());
        item.tags = parts_of(tags_->text(), ",");
        item.names = parts_of(names_->text(), ", ");
        for (const auto& [target, box] : targets_) {
            std::erase(item.targets, target);
            if (box->isChecked()) item.targets.push_back(target);
        }
        if (recipe_->text() != text_of(item.recipe)) {
            Recipe recipe{recipe_->text().toStdString(), item.recipe.value_or(Recipe{}).needs};
            item.recipe = compiler::read_steps(recipe.steps).empty() ? std::nullopt : std::optional(recipe);
        }
        if (item.title.empty()) throw InputError("an item needs a title");
        if (item.targets.empty()) throw InputError("an item needs at least one target");
        if (item.id.empty())
            item.id = "note/" + QUuid::createUuid().toString(QUuid::Id128).left(12).toStdString();
        session_.memory_edits.put(item, item_);
        session_.selection.open_item(item.id);
    }

    Session& session_;
    MemoryItem item_;
    QLineEdit* title_ = make_line("item_title", "", qt(item_.title));
    QPlainTextEdit* text_ = make_text_box("item_text", "What a language model should know");
    QPlainTextEdit* code_ = make_text_box("item_code", "An example, if there is one");
    QComboBox* kind_ = make_choice("item_kind", qt(names_of<ItemKind>()), qt(name_of(item_.kind)));
    std::vector<std::pair<std::string, QCheckBox*>> targets_;
    QLineEdit* tags_ =
        make_line("item_tags", "Operators and bottlenecks: softmax, memory", qt(item_.tags).join(", "));
    QLineEdit* names_ =
        make_line("item_names", "For an API template: DataCopyPad", qt(item_.names).join(", "));
    QLineEdit* recipe_ =
        make_line("item_recipe", "For the built-in generator: unroll * 4; prefetch *", text_of(item_.recipe));
};

}  // namespace

void open_item_dialog(Session& session, const MemoryItem& item, QWidget* parent) {
    const auto open = [=, &session](const auto& whole) {
        (new ItemDialog(session, whole.item, parent))->open();
    };
    item.id.empty() ? open(requests::Item{}) : session.ask(requests::Item{item}, parent, open);
}

}  // namespace evokernel::ui
