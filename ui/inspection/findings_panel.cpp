#include "core/backend/target.h"
#include "ui/models/findings.h"
#include "ui/panels/panels.h"
#include "ui/widgets/page.h"

namespace evokernel::ui {
namespace {

constexpr std::size_t kMostFindings = 20;

/// What the verifier found at a line, with the calls that led there.
class FindingsPanel : public Page {
public:
    explicit FindingsPanel(Session& session)
        : Page("findings", "Errors and warnings that name a line appear here."), session_(session) {
        session.on<VerdictShown>(this, refresh_lazily(*this, [this] { refresh(); }));
    }

private:
    void refresh() {
        const auto* attempt = session_.work.shown();
        auto findings = attempt == nullptr ? std::vector<Finding>() : findings_in(attempt->verdict);
        std::ranges::stable_partition(findings, std::not_fn(&Finding::is_warning));
        begin();
        if (attempt != nullptr)
            files_ = attempt->candidate.source.files(find_target(attempt->target).candidate_file());
        for (std::size_t i = 0; i < std::min(findings.size(), kMostFindings); ++i) describe(findings[i]);
        if (findings.size() > kMostFindings)
            add_aside(qformat("{} more are marked in the source.", findings.size() - kMostFindings));
        finish();
    }

    void describe(const Finding& finding) {
        const auto kind = !finding.rule.empty() ? finding.rule : finding.is_warning ? "warning" : "error";
        add((finding.is_warning ? "⚠ " : "✗ ") + qt(kind),
            qt(abridge(finding.message.substr(finding.message.starts_with(kind + ": ") ? kind.size() + 2 : 0),
                       1200)),
            finding.is_warning ? colours().warning : colours().bad);
        list_frames("at", {finding.file, finding.line}, finding.stack);
        if (finding.other_stack.empty()) return;
        list_frames("against", own_line_in(finding.other_stack), finding.other_stack);
    }

    SourceLine own_line_in(const CallStack& stack) const {
        const auto found =
            std::ranges::find_if(stack, [this](const SourceLine& frame) { return !is_in_helper(frame); });
        return found == stack.end() ? stack.front() : *found;
    }

    bool is_in_helper(const SourceLine& frame) const {
        const auto text = text_of(frame.file);
        const auto helpers = text.find("\n//// HELPER");
        return helpers != std::string_view::npos &&
               std::ranges::count(text.substr(0, helpers), '\n') < frame.line - 1;
    }

    /// The user's own line leads, and the helpers that it called follow.
    void list_frames(const QString& word, const SourceLine& own, const CallStack& stack) {
        list_frame(word, own);
        const auto place = std::ranges::find(stack, own);
        for (auto inner = place; inner != stack.begin();) list_frame("    which calls", *--inner);
        if (place == stack.end()) return;
        for (auto outer = place + 1; outer != stack.end(); ++outer) list_frame("    called from", *outer);
    }

    void list_frame(const QString& word, const SourceLine& frame) {
        append_text("\n    " + word + " ");
        append_link(qt(frame.place()),
                    [this, frame] { session_.publish(PanelWanted{"editor", frame.line, frame.file}); });
        const auto lines = split(text_of(frame.file), '\n');
        if (frame.line > 0 && frame.line <= std::ssize(lines))
            append_code(qt(trim(lines[frame.line - 1])).left(110).prepend("  "));
    }

    std::string_view text_of(const std::string& name) const {
        const auto found =
            std::ranges::find_if(files_, [&](const auto& file) { return names_file(name, file.first); });
        return found == files_.end() ? std::string_view() : found->second;
    }

    Session& session_;
    ProjectFiles files_;
};

}  // namespace

QWidget* make_findings_panel(Session& session) { return new FindingsPanel(session); }

}  // namespace evokernel::ui
