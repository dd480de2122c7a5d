#pragma once

#include "core/records/records.h"
#include "core/service/events.h"

namespace evokernel {

/// Tells a client all that a workspace holds.
void introduce(const Records& records, bool is_read_only, const EventSink& tell, const std::stop_token& stop);

/// What a client knows of a workspace, so that it can be told what another writer has done since.
class Acquaintance {
public:
    explicit Acquaintance(const Records& records);

    void catch_up(const Records& records, const EventSink& tell, const std::stop_token& stop) const;

private:
    std::map<std::string, std::size_t> attempts_;  ///< by problem
    std::vector<std::string> items_;
};

}  // namespace evokernel
