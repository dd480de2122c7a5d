#pragma once

#include <thread>

#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// Work on a thread of its own, which ends with `owner`. Starting it again stops what it was doing.
class Job {
public:
    using Tell = std::function<void(Act)>;

    explicit Job(QObject& owner) : owner_(owner) {}

    /// `work` changes the window only through what it hands to `tell`. `failed` gets the message of whatever
    /// it throws.
    void start(std::function<void(const Tell& tell, const std::stop_token&)> work,
               std::function<void(const QString&)> failed);

private:
    QObject& owner_;
    int generation_ = 0;
    std::jthread thread_;
};

}  // namespace evokernel::ui
