#include "ui/editor/editor.h"

#include <QScopedValueRollback>

#include <numeric>

#include "core/backend/language/skeleton.h"
#include "core/backend/target.h"
#include "core/backend/task_header.h"
#include "core/domain/verdict_text.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/editor/api_help.h"
#include "ui/models/findings.h"

namespace evokernel::ui {
namespace {

constexpr int kFindingMarks = 1 << CodeView::ErrorMark | 1 << CodeView::WarningMark;

QString count_of(const std::vector<Finding>& findings) {
    if (findings.empty()) return "";
    const auto* kind = std::ranges::all_of(findings, &Finding::is_warning) ? "warning" : "finding";
    return findings.size() == 1 ? qformat("One {} is marked, at line {}.", kind, findings.front().line)
                                : qformat("{} {}s are marked; F6 goes to the next.", findings.size(), kind);
}

std::map<int, double> costs_in(const Profile& profile, std::string_view file) {
    double total = 0;
    for (const auto& [place, cycles] : profile.line_cycles) total += cycles;
    std::map<int, double> shares;
    for (const auto& [place, cycles] : profile.line_cycles) {
        const auto colon = place.rfind(':');
        if (colon != std::string::npos && names_file(place.substr(0, colon), file))
            shares[qt(place.substr(colon + 1)).toInt()] += cycles / total;
    }
    return shares;
}

std::string task_file_of(const Problem& problem) { return problem.task.name + ".py"; }

}  // namespace

Editor::Editor(Session& session)
    : session_(session),
      tabs_(new SourceTabs([this](CodeView& view) { equip(view); })),
      navigation_(session, *tabs_),
      find_bar_(new FindBar([this] { return &view(); })),
      status_(make_label("edit_status")),
      name_(make_line("edit_name", "Name this edit")),
      revert_(make_action(*this, "revert", "Revert", "",
                          "Go back to the attempt's own text. Ctrl+Z brings the edit back",
                          [this] { revert(); })),
      skeleton_(make_button(make_action(*this, "skeleton_here", "Write a kernel", "",
                                        "Start from a skeleton that names every tensor",
                                        [this] { work_.begin_skeleton(); }))),
      edit_controls_(make_row({name_, make_button(revert_)}, 0)),
      footer_(make_row({status_, skeleton_, edit_controls_})) {
    setObjectName("editor");
    name_->setMaxLength(100);
    name_->setFixedWidth(16 * fontMetrics().horizontalAdvance('0'));
    status_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    static_cast<QBoxLayout*>(footer_->layout())->setStretch(0, 1);
    stack(*this, {tabs_, find_bar_, footer_}, tabs_);
    connect(tabs_, &QTabWidget::currentChanged, this, [this] { setFocusProxy(tabs_->currentWidget()); });
    connect(name_, &QLineEdit::returnPressed, this, &Editor::verify);

    session.on<Selected>(this, [this] { name_->clear(); });
    session.on<Selected, SourceReplaced>(this, [this] { show_copy(); });
    session.on<EditChanged>(this, [this] { show_edit_status(); });
    session.on<PartSelected>(this, [this] { show_part(true); });
    session.on<PartsRead>(this, [this] { show_part(false); });
    session.on<DebuggingChanged>(this, [this] { show_pause(); });
    session.on<EditSent>(this, [this](const auto& sent) {
        show_status(sent.doing + "…");
        is_waiting_ = true;
    });
    session.on<EditVerified>(this, [this](const auto& made) {
        if (!made.has_typed_on) return show_result(qformat("#{}", made.number), work_.shown()->verdict);
        show_status(qformat("#{} is the text as it was verified. You have typed on since.", made.number));
    });
    session.on<VerdictShown>(this, [this] {
        if (!work_.shows_try()) return;
        if (work_.shown()->candidate.source == work_.source()) show_verdict(work_.shown()->verdict);
        show_result("Tried, and not recorded", work_.shown()->verdict);
    });
    session.on<events::Compiled>(this, [this](const auto& result) { follow_compile(result); });
    session.on<PanelWanted>(this, [this](const auto& wanted) {
        auto* wanted_view = tabs_->view_of(wanted.file);
        if (wanted.name != objectName() || wanted.line <= 0 || wanted_view == nullptr) return;
        tabs_->setCurrentWidget(wanted_view);
        wanted_view->reveal_line(wanted.line - 1);
    });
    // A stop or a fault drops what was asked for.
    session.on<events::Failure>(this, [this] {
        if (is_waiting_) show_edit_status();
    });
    session.on<events::StateChanged>(this, [this](const auto& changed) {
        if (is_waiting_ && changed.state == events::RunState::Idle) show_edit_status();
    });
    tabs_->show_references({{"task.py", ""}}, "");
    show_edit_status();
}

void Editor::equip(CodeView& view) {
    add_api_help(view, session_);
    navigation_.equip(view);
    view.allow_folding();
    view.setMarginSensitivity(1, true);
    connect(&view, &CodeView::marginClicked, this, [this](int, int line) { toggle_breakpoint(line); });
    connect(&view, &CodeView::textChanged, this, &Editor::note_typing);
    connect(&view, &CodeView::modificationAttempted, this, [this, &view] {
        session_.publish(Hint{tabs_->file_of(view).empty()
                                  ? "This file is only to be read. Task, Edit changes the task."
                                  : "This is a preview of your schedule. Verify or revert that first."});
    });
}

bool Editor::is_being_edited() const { return work_.is_edited() && isAncestorOf(window()->focusWidget()); }

void Editor::show_references(const Problem& problem) {
    const bool is_project = work_.source().project() != nullptr;
    const auto key = fmt::format("{} {} {}", problem.id, is_project, work_.exists());
    if (std::exchange(referred_to_, key) == key) return;
    auto files = work_.exists() ? ProjectFiles() : problem.task.modules;
    if (!is_project)
        files.insert({{task_file_of(problem), problem.task.text}, {"task.h", task_header(problem)}});
    tabs_->show_references(files, problem.target);
    if (!work_.exists()) tabs_->setCurrentWidget(tabs_->view_of(task_file_of(problem)));
}

void Editor::show_copy() {
    const QScopedValueRollback loading(is_loading_, true);
    const auto& problem = session_.selection.problem()->problem;
    const auto files =
        work_.exists() ? work_.source().files(find_target(problem.target).candidate_file()) : ProjectFiles();
    const bool is_preview = work_.edited_steps().has_value();
    const int top = tabs_->kernel().empty() ? 0 : tabs_->view_of("")->top_line();
    const bool stays = std::exchange(name_shown_, work_.name()) == work_.name() && !tabs_->kernel().empty() &&
                       work_.exists();
    tabs_->show_kernel(work_.name() + (is_preview ? " previewed" : ""), files, problem.target);
    show_references(problem);
    for (const auto& file : tabs_->kernel()) file.view->setReadOnly(is_preview);
    show_edit_status();
    show_part(!stays && session_.selection.attempt() != nullptr && !work_.has_edited_source());
    if (stays) tabs_->view_of("")->scroll_to(top);
    note_breakpoints();
    if (work_.is_edited() || work_.shown() == nullptr) return;
    show_verdict(work_.shown()->verdict);
    show_status(count_of(findings_in(work_.shown()->verdict)));
}

void Editor::show_verdict(const Verdict& verdict) {
    auto findings = findings_in(verdict);
    for (const auto& [file, shown] : tabs_->kernel()) {
        const int top = shown->top_line();
        shown->clear_marks();
        if (verdict.latency) shown->show_costs(costs_in(verdict.latency->profile, file));
        for (const auto& finding : findings) {
            if (names_file(finding.file, file)) shown->mark(finding);
        }
        shown->scroll_to(top);
    }
    if (verdict.feasible()) return;
    std::ranges::stable_partition(findings, std::not_fn(&Finding::is_warning));
    for (const auto& finding : findings) {
        auto* shown = tabs_->view_of(finding.file);
        if (shown == nullptr || tabs_->file_of(*shown).empty()) continue;
        tabs_->setCurrentWidget(shown);
        return shown->go_to_line(finding.line - 1);
    }
}

void Editor::show_part(bool goes_there) {
    const auto* part = session_.parts.selected();
    if (auto* task = tabs_->view_of(task_file_of(session_.selection.problem()->problem))) {
        task->mark_only(CodeView::PartLine, part == nullptr ? std::vector<int>() : part->lines);
        if (part != nullptr && !part->lines.empty()) task->reveal_line(part->lines.front() - 1);
    }
    auto* kernel = tabs_->view_of("");
    if (kernel == nullptr) return;
    const auto [first, last] = lines_of_part(work_.source().text(), session_.parts.selected_name());
    std::vector<int> lines(first == 0 ? 0 : last - first + 1);
    std::iota(lines.begin(), lines.end(), first);
    kernel->mark_only(CodeView::PartLine, lines);
    if (goes_there && first > 0) kernel->go_to_line(first - 1, 0);
}

void Editor::show_pause() {
    const auto* state = session_.debugging.state();
    for (const auto& [file, shown] : tabs_->kernel()) {
        const bool is_here = state != nullptr && names_file(state->line.file, file);
        shown->setCaretLineVisible(!is_here);  // which would cover the paused line's colour
        for (const auto marker : {CodeView::PausedLine, CodeView::PausedMark})
            shown->mark_only(marker, is_here ? std::vector{state->line.line} : std::vector<int>());
    }
}

void Editor::show_status(const QString& text, GateStatus status) {
    is_waiting_ = false;
    status_->setText(status == GateStatus::Skipped ? text : symbol_of(status) + " " + text);
    set_colour(*status_, role_of(status));
    revert_->setEnabled(work_.is_edited());
    edit_controls_->setVisible(work_.is_edited());
    skeleton_->setVisible(!work_.exists() && !session_.obstacle_to_writing());
    footer_->setVisible(!text.isEmpty());
}

void Editor::show_edit_status() {
    const bool is_task = !work_.exists() && session_.selection.problem() != nullptr;
    show_status(work_.edited_steps() ? "A preview of your schedule. Ctrl+T tries it, and F5 records it."
                : work_.has_edited_source()
                    ? "Edited, and not verified yet. Ctrl+T tries it, and F5 records it."
                : is_task ? "This is the task. Start has kernels written for it, or you can write your own."
                          : "");
}

void Editor::show_result(const QString& name, const Verdict& verdict) {
    show_status(name +
                    qformat(": {}{}. ", describe_result(verdict),
                            verdict.feasible() ? ", " + describe_standing(verdict) : "") +
                    count_of(findings_in(verdict)),
                verdict.feasible() ? GateStatus::Passed : GateStatus::Failed);
}

void Editor::note_typing() {
    if (is_loading_ || !work_.exists()) return;
    ProjectFiles files;
    for (const auto& [file, shown] : tabs_->kernel()) files[file] = shown->source();
    if (auto typed = work_.source().with_files(files); typed != work_.source())
        work_.edit_source(std::move(typed));
    note_breakpoints();
}

/// The views keep them, and move them with their lines.
void Editor::note_breakpoints() {
    auto& breakpoints = session_.debugging.breakpoints;
    breakpoints.clear();
    for (const auto& [file, shown] : tabs_->kernel()) {
        for (const int line : shown->lines_with(CodeView::Breakpoint)) breakpoints.push_back({file, line});
    }
}

void Editor::toggle_breakpoint(int line) {
    auto& shown = view();
    if (tabs_->file_of(shown).empty())
        return session_.publish(Hint{"A breakpoint goes on a line of the kernel."});
    if (find_target(session_.target()).emulator == nullptr)
        return session_.publish(Hint{session_.debugging.obstacle_to_starting().value_or("")});
    if ((shown.markersAtLine(line) & 1U << CodeView::Breakpoint) != 0)
        shown.markerDelete(line, CodeView::Breakpoint);
    else
        shown.markerAdd(line, CodeView::Breakpoint);
    session_.selection.set_following(false);
    note_breakpoints();
}

void Editor::verify() { work_.verify(name_->text().toStdString()); }

void Editor::revert() {
    const auto* attempt = session_.selection.attempt();
    const auto original = attempt != nullptr
                              ? attempt->candidate.source
                              : Source(NativeFile{skeleton_for(session_.selection.problem()->problem)});
    if (work_.edited_steps() || original == work_.source()) return work_.discard();
    auto files = original.files(tabs_->kernel().front().name);
    // By replacing the text, and not loading it, so that the editor's own undo still has the edit.
    for (const auto& [file, shown] : tabs_->kernel()) shown->replace_source(files[file]);
    if (attempt != nullptr) show_verdict(attempt->verdict);
}

void Editor::go_to_finding(bool forwards) {
    const int tabs = tabs_->count();
    const int line = view().cursor_line();
    for (int turn = 0; turn <= tabs; ++turn) {
        auto& shown = *static_cast<CodeView*>(
            tabs_->widget((tabs_->currentIndex() + (forwards ? turn : tabs - turn)) % tabs));
        const int found =
            forwards ? shown.markerFindNext(turn == 0 ? line + 1 : 0, kFindingMarks)
                     : shown.markerFindPrevious(turn == 0 ? line - 1 : shown.lines() - 1, kFindingMarks);
        if (found < 0) continue;
        tabs_->setCurrentWidget(&shown);
        shown.setFocus();
        return shown.go_to_line(found);
    }
    session_.publish(Hint{"No error or warning is marked."});
}

void Editor::follow_compile(const events::Compiled& result) {
    const auto& verdict = result.verdict;
    const bool has_passed =
        verdict.compile.status == GateStatus::Passed && verdict.anti_hack.status != GateStatus::Failed;
    const auto complaint = verdict.feedback().empty() ? verdict.compile.message : verdict.feedback();
    session_.publish(events::Note{has_passed ? "It compiles." : complaint});
    if (result.source != work_.source()) return;
    show_verdict(verdict);
    const auto findings = findings_in(verdict);
    const auto first = findings.empty()
                           ? complaint
                           : fmt::format("Line {}: {}", findings.front().line, findings.front().message);
    show_status(
        has_passed ? "It compiles. Nothing was run or recorded." : qt(abridge(first, 200)).simplified(),
        has_passed ? GateStatus::Passed : GateStatus::Failed);
}

}  // namespace evokernel::ui
