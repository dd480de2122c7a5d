#include "ui/preferences.h"

#include <QApplication>
#include <QPalette>

#include "core/base/hash.h"
#include "ui/widgets/text.h"

namespace evokernel::ui {
namespace {

constexpr qsizetype kMostRecent = 8;
constexpr std::array kRoles{
    std::pair{"generator", &EngineOptions::generator}, std::pair{"refiner", &EngineOptions::refiner},
    std::pair{"auditor", &EngineOptions::auditor}, std::pair{"summariser", &EngineOptions::summariser}};

QString key(const fs::path& workspace, std::string_view name) {
    return qformat("workspace-{}/{}",
                   content_hash({fs::weakly_canonical(fs::absolute(workspace)).string()}).substr(0, 12),
                   name);
}

}  // namespace

Preferences::Preferences() : QSettings(qt((paths::user_config() / "workbench.ini").string()), IniFormat) {}

Theme Preferences::theme() const {
    const bool is_desktop_dark = QApplication::palette().window().color().lightness() < 128;
    return value("theme", is_desktop_dark ? "dark" : "light") == "dark" ? Theme::Dark : Theme::Light;
}

QStringList Preferences::recent_workspaces() const {
    auto recent = value("recent").toStringList();
    recent.removeIf([](const QString& folder) {
        std::error_code unreadable;
        return !fs::exists(fs::path(folder.toStdString()) / "workspace.db", unreadable);
    });
    return recent;
}

void Preferences::note_opened(const fs::path& workspace) {
    auto recent = recent_workspaces();
    recent.prepend(qt(workspace.string()));
    recent.removeDuplicates();
    setValue("recent", recent.mid(0, kMostRecent));
}

EngineOptions Preferences::with_generators(EngineOptions options) const {
    const auto stored = [&](std::string_view name) { return value(key(options.workspace, name)); };
    if (!stored("generator").isValid()) return options;
    for (const auto& [name, role] : kRoles) options.*role = stored(name).toString().toStdString();
    options.answer = stored("projects").toBool()    ? AnswerForm::Project
                     : stored("schedules").toBool() ? AnswerForm::Schedule
                     : stored("files").toBool()     ? AnswerForm::Native
                                                    : AnswerForm::Any;
    if (stored("max_cost").toDouble() > 0) options.max_cost = stored("max_cost").toDouble();
    if (stored("max_tokens").toLongLong() > 0) options.max_tokens = stored("max_tokens").toLongLong();
    return options;
}

void Preferences::note_generators(const EngineOptions& options) {
    const auto store = [&](std::string_view name, const QVariant& value) {
        setValue(key(options.workspace, name), value);
    };
    for (const auto& [name, role] : kRoles) store(name, qt(options.*role));
    store("projects", options.answer == AnswerForm::Project);
    store("schedules", options.answer == AnswerForm::Schedule);
    store("files", options.answer == AnswerForm::Native);
    store("max_cost", options.max_cost.value_or(0));
    store("max_tokens", qlonglong{options.max_tokens.value_or(0)});
}

bool Preferences::was_running(const fs::path& workspace) const {
    return value(key(workspace, "running")).toBool();
}

void Preferences::note_running(const fs::path& workspace, bool is_running) {
    if (is_running != was_running(workspace)) setValue(key(workspace, "running"), is_running);
}

}  // namespace evokernel::ui
