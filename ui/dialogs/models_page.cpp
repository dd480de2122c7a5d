
#include "core/llm/keys.h"
#include "core/llm/models.h"
#include "core/llm/waiting.h"
#include "core/service/explanation.h"
#include "ui/dialogs/settings_pages.h"
#include "ui/models/generators.h"
#include "ui/widgets/job.h"

namespace evokernel::ui {
namespace {

template <class Number>
std::optional<Number> cap_in(const QLineEdit& line, std::string_view name) {
    if (line.text().trimmed().isEmpty()) return std::nullopt;
    const double cap = line.text().toDouble();
    const bool is_in_range = cap > 0 && cap < 1e18;
    if (!is_in_range || static_cast<Number>(cap) == 0)
        throw InputError("the cap on {} must be a number above 0, or empty", name);
    return static_cast<Number>(cap);
}

/// One tiny call, with no retry.
std::string test_connection(const std::string& name, const fs::path& workspace, const std::stop_token& stop) {
    if (name == "builtin") return "The built-in generator needs no connection.";
    auto settings = llm::find_model(name);
    if (settings.protocol > llm::Protocol::Command) return name + " needs no connection.";
    settings.retries = 0;
    const auto model = llm::open_model(settings, workspace);
    const double start = llm::steady_seconds();
    const auto reply = model->complete({.label = "test", .user = "Reply with the one word: ready"}, {}, stop);
    return fmt::format("{} answered in {}: \"{}\". {}", model->name(),
                       format_duration((llm::steady_seconds() - start) * 1e6), abridge(trim(reply.text), 100),
                       describe_usage(reply.usage));
}

class ModelsPage : public SettingsPage {
public:
    explicit ModelsPage(Session& session) : session_(session), options_(session.configuration().options) {
        add_role("&Generator", &EngineOptions::generator, {"builtin", "exchange"}, "");
        add_role("&Refiner", &EngineOptions::refiner, {"", "builtin", "exchange"}, "The generator");
        add_role("&Auditor", &EngineOptions::auditor, {""}, "None");
        add_role("&Summariser", &EngineOptions::summariser, {""}, "None");
        answer_->setCurrentIndex(static_cast<int>(options_.answer));
        form_->addRow("A model writes", answer_);
        form_->addRow("Stop at", make_row({max_cost_, max_tokens_}, 0));
        key_->setEchoMode(QLineEdit::Password);
        form_->addRow(
            "The generator's key",
            make_row({key_, make_push_button("store_key", "Store in keychain", [this] { store_key(); })}, 0));
        auto* hint = make_label("",
                                "Name a model as PROVIDER:MODEL, command:PROGRAM or replay:DIR. Addresses, "
                                "limits and prices go in " +
                                    qt(llm::models_file().string()) + ".");
        set_colour(*hint, &Colours::muted);
        form_->addRow(hint);
        form_->addRow(make_row(
            {make_file_button(llm::models_file(),
                              "# Your models. The manual's page on language models lists the keys.\n",
                              *result_),
             nullptr},
            0));
        form_->addRow(result_);
    }

    void check() override {
        for (const auto& [role, box] : roles_) options_.*role = box->currentText().trimmed().toStdString();
        for (const auto& [role, box] : roles_) {
            const bool is_generator = role == &EngineOptions::generator || role == &EngineOptions::refiner;
            const auto& name = options_.*role;
            if (role == &EngineOptions::generator && name.empty())
                throw InputError("name a generator; `builtin` needs no model");
            if (!name.empty() && !(is_generator && name == "builtin")) llm::find_model(name);
        }
        options_.answer = static_cast<AnswerForm>(answer_->currentIndex());
        options_.max_cost = cap_in<double>(*max_cost_, "cost");
        options_.max_tokens = cap_in<std::int64_t>(*max_tokens_, "tokens");
    }

    void apply() override {
        const auto generators_of = [](const EngineOptions& each) {
            return std::tie(each.generator, each.refiner, each.auditor, each.summariser, each.answer,
                            each.max_cost, each.max_tokens);
        };
        if (generators_of(options_) != generators_of(session_.configuration().options))
            session_.post(commands::ChooseGenerators{options_});
    }

private:
    void add_role(const QString& label, std::string EngineOptions::* role, const QStringList& choices,
                  const QString& placeholder) {
        const auto name = label.toLower().remove('&');
        auto* box = make_choice("choose_" + name, with_named_models(choices));
        box->setEditable(true);
        box->setCurrentText(qt(options_.*role));
        box->lineEdit()->setPlaceholderText(placeholder);
        box->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        auto* test = make_push_button("test_" + name, "Test", [this, box] {
            run([name = box->currentText().trimmed().toStdString(), workspace = session_.workspace()](
                    const std::stop_token& stop) { return test_connection(name, workspace, stop); });
        });
        test->setToolTip("Make one tiny call");
        auto* row = make_row({box, test}, 0);
        row->setFocusProxy(box);
        form_->addRow(label, row);
        roles_.emplace_back(role, box);
    }

    void store_key() {
        run([name = roles_.front().second->currentText().trimmed().toStdString(),
             key = key_->text().trimmed().toStdString()](const std::stop_token&) {
            const auto variable = name == "builtin" ? "" : llm::find_model(name).key_variable;
            if (variable.empty()) throw InputError("{} takes no key", name);
            llm::store_key(variable, key);
            return fmt::format("The key for {} is in the system keychain.", variable);
        });
        key_->clear();
    }

    void run(const std::function<std::string(const std::stop_token&)>& work) {
        report(GateStatus::Skipped, "Waiting…");
        job_.start(
            [this, work](const Job::Tell& tell, const std::stop_token& stop) {
                tell([this, text = qt(work(stop))] { report(GateStatus::Passed, text); });
            },
            [this](const QString& message) { report(GateStatus::Failed, message); });
    }

    void report(GateStatus status, const QString& text) {
        result_->setText(symbol_of(status) + " " + text.left(500));
        set_colour(*result_, role_of(status));
    }

    Session& session_;
    EngineOptions options_;
    QFormLayout* form_ = new QFormLayout(this);
    std::vector<std::pair<std::string EngineOptions::*, QComboBox*>> roles_;
    QComboBox* answer_ = make_choice(
        "answer", {"steps or source, as it likes", "one file", "an Ascend operator project", "only steps"},
        "");
    QLineEdit* max_cost_ =
        make_line("max_cost", "No cap on cost", options_.max_cost ? qformat("{}", *options_.max_cost) : "");
    QLineEdit* max_tokens_ = make_line("max_tokens", "No cap on tokens",
                                       options_.max_tokens ? qformat("{}", *options_.max_tokens) : "");
    QLineEdit* key_ = make_line("key", "Never kept in a workspace");
    QLabel* result_ = make_label("model_test");
    Job job_{*this};
};

}  // namespace

SettingsPage* make_models_page(Session& session) { return new ModelsPage(session); }

}  // namespace evokernel::ui
