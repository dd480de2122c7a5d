#pragma once

#include "core/service/commands.h"
#include "core/service/engine.h"

namespace evokernel {

/// Carries out the commands by which a person steers a run. Each takes effect on the next attempt, and is
/// recorded with it.
struct Controls {
    void apply(const commands::Steer& steer) const;
    void apply(const commands::PutItem& put) const;
    void apply(const commands::ChooseStart& choice) const;
    void apply(const commands::LeaveNote& leave) const;
    void apply(const commands::SetWishes& set) const;
    void apply(const commands::ReviseTask& revise) const;
    void apply(const commands::VerifyEdit& edit) const;
    void apply(const commands::TryEdit& attempt) const;
    void apply(const commands::HandToModel& hand, const EngineOptions& options) const;
    void apply(const commands::Configure& change) const;
    void apply(const commands::ChooseGenerators& choice) const;
    void apply(const commands::RedoWithout& redo) const;
    void apply(const commands::SendPrompt& send) const { engine.runner().send_prompt(send.call, send.text); }
    void apply(const commands::RewritePrompt& rewrite) const { engine.runner().rewrite_prompt(rewrite.call); }
    void apply(const commands::PasteReply& paste) const {
        engine.runner().paste_reply(paste.call, paste.text);
    }

    Engine& engine;
    const EventSink& tell;

private:
    void note(Intervention::Kind kind, std::string detail) const;
    void changed(const MemoryItem& item, Intervention::Kind kind, const Reach& reach = {}) const;
};

}  // namespace evokernel
