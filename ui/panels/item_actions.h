#pragma once

#include "ui/session/session.h"
#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// Pin and Ban for whichever item a view has selected. Each is a toggle, for the problems that `reach` says.
class ItemActions {
public:
    /// `current` gives an item's id, or nothing.
    ItemActions(QWidget& view, Session& session, std::function<std::string()> current);

    /// Call this when the view's selection has changed.
    void refresh() const;

    QAction* const pin;
    QAction* const ban;
    QComboBox* const reach;

private:
    QAction* make_steering(QWidget& view, const QString& text, Steering steering, const QString& meaning);

    Reach chosen_reach() const;

    Session& session_;
    std::function<std::string()> current_;
};

}  // namespace evokernel::ui
