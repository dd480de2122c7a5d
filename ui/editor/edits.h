#pragma once

#include <QTimer>

#include <map>
#include <optional>

#include "ui/session.h"

namespace evokernel::ui {

/// Edits that have not been verified or sent, by the commit or the prompt that was edited. Each reaches the
/// workspace's `edits` folder within a moment of being typed, so a crash loses none.
class Edits {
public:
    explicit Edits(Session& session);
    Edits(const Edits&) = delete;
    ~Edits() { save(); }

    std::optional<std::string> of(const std::string& commit) const;

    /// Nothing drops the edit.
    void set(const std::string& commit, std::optional<std::string> source);

private:
    fs::path file_of(const std::string& commit) const {
        return session_.workspace() / "edits" / (commit + ".txt");
    }
    void save();

    Session& session_;
    std::map<std::string, std::optional<std::string>> unsaved_;
    QTimer timer_;
};

}  // namespace evokernel::ui
