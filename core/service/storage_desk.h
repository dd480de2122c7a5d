#pragma once

#include "core/service/events.h"
#include "core/workspace/workspace.h"

namespace evokernel {

/// What requests::KeepEdit has kept.
events::EditsLoaded load_edits(const fs::path& workspace, const EventSink& sink);

/// Fills in requests for what is stored, over a connection to the workspace that only reads.
class StorageDesk {
public:
    StorageDesk(fs::path folder, EventSink sink) : folder_(std::move(folder)), sink_(std::move(sink)) {}

    void operator()(requests::Attempts& request);
    void operator()(requests::Item& request);
    void operator()(requests::KeepEdit& request);
    void operator()(requests::SaveTask& request);
    void operator()(requests::WriteCopy& request);
    void operator()(requests::ReadCopy& request) const;
    void operator()(requests::Commits& request) const;
    void operator()(requests::CommitFiles& request) const;

    /// Saves the edits once, however many keys were typed. What fails is tried again with the next edit, and
    /// on closing.
    void rest(bool is_closing);

private:
    const Workspace& workspace();

    fs::path folder_;
    EventSink sink_;
    std::optional<Workspace> workspace_;
    std::map<std::string, std::optional<std::string>> unsaved_;
    bool has_new_edits_ = false;
};

}  // namespace evokernel
