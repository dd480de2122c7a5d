#include "core/backend/target.h"
#include "ui/dialogs/settings_pages.h"

namespace evokernel::ui {
namespace {

QString meaning_of(const std::string& name) {
    static const std::map<std::string, const char*> meanings{
        {"target", "for tasks that name none"},
        {"budget", "attempts for each task"},
        {"context_items", "items chosen for each attempt"},
        {"api_items", "API templates beyond the bundle"},
        {"draft_items", "the most recipes in a built-in draft"},
        {"least_gain", "stop when nothing is likely to gain this share"},
        {"lambda", "the pool's size, for each item chosen"},
        {"lambda_max", "how far it widens while a task stalls"},
        {"alpha", "how far a reward moves a value"},
        {"epsilon_start", "the chance of exploring, at first"},
        {"epsilon_end", "and at the end of the budget"},
        {"min_deviation", "the least that a reward is divided by"},
        {"reward_clip", "the largest normalised reward"},

        {"strategy", "how memory is used"},
        {"traces", "whether any are retrieved"},
        {"distil", "whether winners become recipes"},
        {"shipped", "start from the learned memory; read on opening"},
        {"frozen", "memory learns nothing"},
        {"pack_every", "attempts between packings of the history"}};
    return meanings.contains(name) ? meanings.at(name) : "";
}

/// Every key of evokernel.toml.
class MethodPage : public SettingsPage {
public:
    explicit MethodPage(Session& session) : session_(session), settings_(session.configuration().settings) {
        auto* sheet = new QWidget;
        auto* grid = new QGridLayout(sheet);
        grid->setVerticalSpacing(3);
        for (int row = 0; auto field : settings_.fields()) {
            if (field.name == "target") field.choices = target_names();
            if (field.value == "true" || field.value == "false") field.choices = {"true", "false"};
            const auto value = qt(field.value).remove('"');
            QWidget* editor = field.choices.empty()
                                  ? static_cast<QWidget*>(make_line("setting_" + qt(field.name), "", value))
                                  : make_choice("setting_" + qt(field.name), qt(field.choices), value);
            auto* meaning = make_label("", meaning_of(field.name));
            set_colour(*meaning, &Colours::muted);
            grid->addWidget(make_label("", qt(field.name)), row, 0);
            grid->addWidget(editor, row, 1);
            grid->addWidget(meaning, row++, 2);
            editors_.emplace_back(std::move(field), editor);
        }
        grid->setColumnStretch(2, 1);
        auto* scroll = make_scrolling(sheet);
        stack(*this, {scroll}, scroll);
    }

    void check() override {
        has_changed_ = false;
        for (const auto& [field, editor] : editors_) {
            const auto typed = editor->property(field.choices.empty() ? "text" : "currentText")
                                   .toString()
                                   .trimmed()
                                   .toStdString();
            const auto value = field.value.starts_with('"') ? '"' + typed + '"' : typed;
            settings_.set(field, value);
            has_changed_ = has_changed_ || value != field.value;
        }
    }

    void apply() override {
        if (has_changed_) session_.post(commands::Configure{settings_});
    }

private:
    Session& session_;
    Settings settings_;
    std::vector<std::pair<SettingField, QWidget*>> editors_;
    bool has_changed_ = false;
};

}  // namespace

SettingsPage* make_method_page(Session& session) { return new MethodPage(session); }

}  // namespace evokernel::ui
