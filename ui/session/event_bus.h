#pragma once

#include <QObject>

#include <typeinfo>

namespace evokernel::ui {

/// Hands each event at once to those who listen for its type, in the order in which they began to.
class EventBus : public QObject {
    Q_OBJECT

public:
    template <class Type>
    void publish(const Type& event) {
        emit published(&typeid(Type), &event);
    }

    /// Calls `react` on each event of these types while `listener` lives, with the event if it takes one.
    template <class Type, class... Others, class React>
    void on(const QObject* listener, const React& react) const {
        connect(this, &EventBus::published, listener, [react](const std::type_info* type, const void* event) {
            if (*type != typeid(Type)) return;
            if constexpr (std::is_invocable_v<const React&, const Type&>)
                react(*static_cast<const Type*>(event));
            else
                react();
        });
        (on<Others>(listener, react), ...);
    }

signals:
    void published(const std::type_info* type, const void* event);
};

}  // namespace evokernel::ui
