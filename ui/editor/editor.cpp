#include "ui/editor/editor.h"

#include <QRegularExpression>
#include <QScopedValueRollback>

#include "core/backend/target.h"
#include "core/domain/verdict_text.h"
#include "ui/editor/api_help.h"

namespace evokernel::ui {
namespace {

constexpr int kFindingMarks = 1 << CodeView::ErrorMark | 1 << CodeView::WarningMark;

/// A verdict's own findings, and the compiler's errors and warnings that name a line.
std::vector<Finding> findings_in(const Verdict& verdict) {
    static const QRegularExpression diagnostic(R"((?:^|: )([\w./-]+\.\w+):(\d+):(?:\d+:)? (?!note:| )(.*)$)",
                                               QRegularExpression::MultilineOption);
    auto findings = verdict.findings;
    for (const auto& match : diagnostic.globalMatch(qt(verdict.feedback()))) {
        Finding finding{.file = match.captured(1).toStdString(),
                        .line = match.captured(2).toInt(),
                        .message = match.captured(3).toStdString()};
        finding.is_warning = finding.message.starts_with("warning");
        const auto is_same = [&](const Finding& known) {
            return known.line == finding.line && contains(finding.message, known.message);
        };
        if (std::ranges::none_of(findings, is_same)) findings.push_back(std::move(finding));
    }
    std::erase_if(findings, [](const Finding& finding) { return finding.line <= 0; });
    return findings;
}

/// Whether a finding's or a profile's name for a file means this file of the candidate.
bool names_file(std::string_view name, std::string_view file) {
    const auto ends_with_path = [](std::string_view whole, std::string_view tail) {
        return whole == tail || (whole.ends_with(tail) && whole[whole.size() - tail.size() - 1] == '/');
    };
    return ends_with_path(name, file) || ends_with_path(file, name);
}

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

}  // namespace

Editor::Editor(Session& session)
    : session_(session),
      tabs_(new QTabWidget),
      find_bar_(new FindBar([this] { return &view(); })),
      status_(make_label("edit_status")),
      revert_(make_action(*this, "revert", "Revert", "",
                          "Go back to the attempt's own text. Ctrl+Z brings the edit back",
                          [this] { revert(); })),
      footer_(make_row({status_, make_button(revert_)})) {
    setObjectName("editor");
    tabs_->setDocumentMode(true);
    tabs_->setTabBarAutoHide(true);
    stack(*this, {tabs_, find_bar_, footer_}, tabs_);
    connect(tabs_, &QTabWidget::currentChanged, this, [this] { setFocusProxy(tabs_->currentWidget()); });
    session.on<Selected>(this, [this] { show_selection(); });
    session.on<events::AttemptRecorded>(this,
                                        [this](const auto& recorded) { follow_hand_edit(recorded.attempt); });
    session.on<events::Compiled>(this, [this](const auto& result) { follow_compile(result); });
    session.on<PanelWanted>(this, [this](const auto& wanted) {
        if (wanted.name == objectName() && wanted.line > 0) view().go_to_line(wanted.line - 1);
    });
    // A stop or a fault drops what was asked for.
    session.on<events::Failure>(this, [this] {
        if (is_waiting_) note_edit();
    });
    session.on<events::StateChanged>(this, [this](const auto& changed) {
        if (is_waiting_ && changed.state == events::RunState::Idle) note_edit();
    });
    show_selection();
}

bool Editor::is_being_edited() const { return revert_->isEnabled() && isAncestorOf(window()->focusWidget()); }

CodeView& Editor::view_at(int tab) const { return *static_cast<CodeView*>(tabs_->widget(tab)); }

CodeView& Editor::view() const { return view_at(tabs_->currentIndex()); }

Source Editor::source() const {
    ProjectFiles files;
    for (int tab = 0; const auto& file : files_) files[file] = view_at(tab++).source();
    return shown_.with_files(files);
}

void Editor::show_files(const ProjectFiles& files, bool is_editable) {
    const QScopedValueRollback loading(is_loading_, true);
    const auto showing = files_.empty() ? "" : files_[tabs_->currentIndex()];
    while (tabs_->count() > std::ssize(files)) delete tabs_->widget(tabs_->count() - 1);
    while (tabs_->count() < std::ssize(files)) {
        auto* added = new CodeView;
        added->setAccessibleName("source");
        add_api_help(*added, session_);
        connect(added, &CodeView::textChanged, this, &Editor::note_edit);
        tabs_->addTab(added, "");
    }
    files_.clear();
    for (int tab = 0; const auto& [file, text] : files) {
        files_.push_back(file);
        tabs_->setTabText(tab, caption(qt(fs::path(file).filename().string())));
        tabs_->setTabToolTip(tab, tool_tip(qt(file)));
        if (file == showing || (!files.contains(showing) && file.starts_with("op_kernel/")))
            tabs_->setCurrentIndex(tab);
        auto& shown = view_at(tab++);
        const int top = shown.top_line();
        if (shown.show_source(text, language_of(file, session_.target())))
            shown.go_to_line(shown.first_line_of_interest(), 0);
        else
            shown.scroll_to(top);
        shown.setReadOnly(!is_editable);
    }
}

void Editor::show_selection() {
    const auto* record = session_.selection.problem();
    const auto* attempt = session_.selection.attempt();
    shown_ = {};
    if (attempt == nullptr) {
        auto files = record == nullptr ? ProjectFiles{} : record->problem.task.modules;
        const auto task = record == nullptr ? "task.py" : record->problem.task.name + ".py";
        files[task] = record == nullptr ? "" : record->problem.task.text;
        show_files(files, false);
        tabs_->setCurrentIndex(static_cast<int>(std::distance(files.begin(), files.find(task))));
        return show_status("");
    }
    const auto edit = session_.edit(attempt->commit);
    shown_ = edit ? Source::from_text(*edit) : attempt->candidate.source;
    show_files(shown_.files(find_target(attempt->target).candidate_file()), true);
    show_status(edit ? "Your edit of this attempt is not verified yet."
                     : count_of(findings_in(attempt->verdict)));
    if (!edit) show_verdict(attempt->verdict);
}

void Editor::show_verdict(const Verdict& verdict) {
    auto findings = findings_in(verdict);
    for (int tab = 0; const auto& file : files_) {
        auto& shown = view_at(tab++);
        const int top = shown.top_line();
        shown.clear_marks();
        if (verdict.latency) shown.show_costs(costs_in(verdict.latency->profile, file));
        for (const auto& finding : findings) {
            if (names_file(finding.file, file)) shown.mark(finding);
        }
        shown.scroll_to(top);
    }
    if (verdict.feasible()) return;
    std::ranges::stable_partition(findings, std::not_fn(&Finding::is_warning));
    for (const auto& finding : findings) {
        const auto file = std::ranges::find_if(files_, std::bind_front(names_file, finding.file));
        if (file == files_.end()) continue;
        tabs_->setCurrentIndex(static_cast<int>(file - files_.begin()));
        return view().go_to_line(finding.line - 1);
    }
}

void Editor::show_status(const QString& text, GateStatus status) {
    const auto* attempt = session_.selection.attempt();
    is_waiting_ = text.endsWith("…") && status == GateStatus::Skipped;
    status_->setText(status == GateStatus::Skipped ? text : symbol_of(status) + " " + text);
    set_colour(*status_, role_of(status));
    revert_->setEnabled(attempt != nullptr && session_.edit(attempt->commit));
    footer_->setVisible(!text.isEmpty());
}

void Editor::note_edit() {
    const auto* attempt = session_.selection.attempt();
    if (is_loading_ || attempt == nullptr) return;
    session_.selection.set_following(false);
    auto edited = source().text();
    const bool differs = edited != attempt->candidate.source.text();
    session_.keep_edit(attempt->commit, differs ? std::optional(std::move(edited)) : std::nullopt);
    show_status(differs ? "Edited, and not verified yet." : "");
}

void Editor::verify() {
    const auto* attempt = session_.selection.attempt();
    if (attempt == nullptr) return;
    session_.selection.set_following(false);
    session_.post(commands::VerifyEdit{attempt->problem, attempt->commit, source()});
    show_status("Verifying…");
}

void Editor::compile() {
    if (session_.selection.attempt() == nullptr) return;
    session_.selection.set_following(false);
    session_.post(commands::Compile{session_.selection.attempt()->problem, source()});
    show_status("Compiling…");
}

void Editor::revert() {
    auto files = session_.selection.attempt()->candidate.source.files(files_.front());
    // By replacing the text, and not loading it, so that the editor's own undo still has the edit.
    for (int tab = 0; const auto& file : files_) {
        auto& shown = view_at(tab++);
        const int line = shown.top_line();
        shown.selectAll();
        shown.replaceSelectedText(qt(files[file]));
        shown.go_to_line(line, 0);
    }
    show_verdict(session_.selection.attempt()->verdict);
}

void Editor::go_to_finding(bool forwards) {
    const int tabs = tabs_->count();
    int line = 0;
    int column = 0;
    view().getCursorPosition(&line, &column);
    for (int turn = 0; turn <= tabs; ++turn) {
        auto& shown = view_at((tabs_->currentIndex() + (forwards ? turn : tabs - turn)) % tabs);
        const int found =
            forwards ? shown.markerFindNext(turn == 0 ? line + 1 : 0, kFindingMarks)
                     : shown.markerFindPrevious(turn == 0 ? line - 1 : shown.lines() - 1, kFindingMarks);
        if (found < 0) continue;
        tabs_->setCurrentWidget(&shown);
        shown.setFocus();
        return shown.go_to_line(found);
    }
}

void Editor::follow_hand_edit(const Attempt& attempt) {
    if (!attempt.by_hand()) return;
    const auto* selected = session_.selection.attempt();
    const bool is_showing_parent = selected != nullptr && selected->commit == attempt.parent;
    if (const auto edit = session_.edit(attempt.parent); edit && *edit != attempt.candidate.source.text()) {
        if (is_showing_parent)
            show_status(
                qformat("#{} is the text as it was verified. You have typed on since.", attempt.number));
        return;
    }
    if (!attempt.parent.empty()) session_.keep_edit(attempt.parent, std::nullopt);
    if (!is_showing_parent) return;
    session_.selection.select(attempt);
    const auto& verdict = attempt.verdict;
    show_status(qformat("#{}: {}{}. ", attempt.number, describe_result(verdict),
                        verdict.feasible() ? ", " + describe_standing(verdict) : "") +
                    count_of(findings_in(verdict)),
                verdict.feasible() ? GateStatus::Passed : GateStatus::Failed);
}

void Editor::follow_compile(const events::Compiled& result) {
    const auto& verdict = result.verdict;
    const bool has_passed =
        verdict.compile.status == GateStatus::Passed && verdict.anti_hack.status != GateStatus::Failed;
    const auto complaint = verdict.feedback().empty() ? verdict.compile.message : verdict.feedback();
    session_.publish(events::Note{has_passed ? "It compiles." : complaint});
    if (session_.selection.attempt() == nullptr || result.source != source()) return;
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
