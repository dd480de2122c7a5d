#pragma once

#include <QObject>

#include "core/service/requests.h"

namespace evokernel::ui {

class Session;

// What KernelParts publishes.
struct PartsRead {};
struct PartSelected {};

/// The first and the last line, from 1, of a part's section in a kernel; zeros if it has none.
std::pair<int, int> lines_of_part(std::string_view source, std::string_view part);

/// The parts of the selected attempt, and the one of them that every panel marks.
class KernelParts : public QObject {
public:
    using Shown = requests::Parts::Shown;

    explicit KernelParts(Session& session);

    /// Whether `all` and `steps` are the selected attempt's. If not, they are read, and PartsRead follows.
    /// That takes the compiler, so it is done only for a panel that is showing.
    bool are_read();

    const std::vector<Shown>& all() const { return read_.parts; }
    const std::string& steps() const { return read_.steps; }
    const std::string& failure() const { return read_.failure; }

    /// It stays as the selection moves among one problem's attempts.
    const std::string& selected_name() const { return selected_; }
    const Shown* selected() const;
    void select(const std::string& part);

private:
    Session& session_;
    requests::Parts read_;
    std::string commit_;  ///< that has been asked about
    bool is_read_ = false;
    int problem_ = -1;
    std::string selected_;
};

}  // namespace evokernel::ui
