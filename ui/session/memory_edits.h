#pragma once

#include <QUndoStack>

#include "core/domain/memory_item.h"

namespace evokernel::ui {

class Session;

/// The user's changes of memory, each of which can be undone.
class MemoryEdits : public QUndoStack {
public:
    explicit MemoryEdits(Session& session) : session_(session) {}

    /// Frees an item that has this steering there already.
    void toggle(const std::string& item, Steering steering, const Reach& reach = {});

    /// `before` must be whole, and has no id if the item is new.
    void put(const MemoryItem& item, const MemoryItem& before = {});

private:
    void make(const QString& text, std::function<void()> forth, std::function<void()> back);

    Session& session_;
};

}  // namespace evokernel::ui
