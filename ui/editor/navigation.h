#pragma once

#include "ui/editor/clangd.h"
#include "ui/editor/source_tabs.h"
#include "ui/session/session.h"

namespace evokernel::ui {

/// Finding one's way in the editor's files: by clangd where it serves, and otherwise by their tokens.
class Navigation : public QObject {
public:
    Navigation(Session& session, SourceTabs& tabs) : session_(session), tabs_(tabs) {}

    /// Gives a view Ctrl+click, and signature help as a call is typed.
    void equip(CodeView& view);

    void ask_for_line();
    void show_outline();
    void go_to_definition();
    void go_back();
    void show_signature();

private:
    std::optional<Clangd::Question> question() const;
    SourceLine declaration_by_tokens(const std::string& name) const;
    QStringList signatures_by_tokens(const std::string& name) const;
    void jump_to(const SourceLine& place);

    Session& session_;
    SourceTabs& tabs_;
    Clangd clangd_;
    std::vector<std::pair<QPointer<CodeView>, int>> jumps_;  ///< where each began
};

}  // namespace evokernel::ui
