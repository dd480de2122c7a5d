#include "ui/widgets/job.h"

namespace evokernel::ui {

void Job::start(std::function<void(const Tell&, const std::stop_token&)> work,
                std::function<void(const QString&)> failed) {
    thread_ = {};
    const Tell tell = [this, generation = ++generation_](Act act) {
        QMetaObject::invokeMethod(
            &owner_,
            [this, generation, act = std::move(act)] {
                if (generation == generation_) act();
            },
            Qt::QueuedConnection);
    };
    thread_ =
        std::jthread([tell, work = std::move(work), failed = std::move(failed)](const std::stop_token& stop) {
            try {
                work(tell, stop);
            } catch (const std::exception& error) {
                if (!stop.stop_requested())
                    tell([failed, message = sentence(error.what())] { failed(message); });
            }
        });
}

}  // namespace evokernel::ui
