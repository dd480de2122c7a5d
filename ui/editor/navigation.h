#pragma once

#include "ui/editor/clangd.h"
#include "ui/editor/source_tabs.h"
#include "ui/session/session.h"
#include "ui/widgets/job.h"

namespace evokernel::ui {

/// Finding one's way in the editor's files: by clangd where it serves, and otherwise by their tokens.
class Navigation : public QObject {
public:
    Navigation(Session& session, SourceTabs& tabs) : session_(session), tabs_(tabs) {}

    /// Gives a view Ctrl+click, and signature help as a call is typed.
    void equip(CodeView& view);

    void ask_for_line(CodeView& view);
    void show_outline();
    void go_to_definition();
    void go_back();
    void show_signature();

private:
    std::optional<Clangd::Question> question() const;

    /// Tokens are read on another thread, since a kernel may have megabytes. `read` gets the showing file
    /// first, with no name, and then the kernel's others and task.h.
    using Texts = std::vector<std::pair<std::string, std::string>>;
    template <class Read, class Then>
    void by_tokens(const Read& read, const Then& then);

    void jump_to(const SourceLine& place);

    Session& session_;
    SourceTabs& tabs_;
    Clangd clangd_;
    std::vector<std::pair<QPointer<CodeView>, int>> jumps_;  ///< where each began
    Job job_{*this};
};

}  // namespace evokernel::ui
