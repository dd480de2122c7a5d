#pragma once

#include <map>
#include <set>

#include "core/execute/sandbox.h"

namespace evokernel {

struct SourceLine {
    std::string file;
    int line = 0;

    /// "kernel.cpp:12", or nothing if the line is unknown.
    std::string place() const { return line == 0 ? "" : fmt::format("{}:{}", file, line); }
};

/// Turns offsets in a candidate's library into lines of its own source, past any inlined library calls.
class SourceLines {
public:
    SourceLines(const Sandbox& sandbox, std::stop_token stop, fs::path library)
        : sandbox_(sandbox), stop_(std::move(stop)), library_(std::move(library)) {}

    /// Looks up, all at once, those that are new.
    void resolve(const std::set<std::uint64_t>& offsets);
    SourceLine at(std::uint64_t offset) const;
    /// The line that pays for it. A helper that was inlined in several places is paid for by each caller.
    SourceLine payer_of(std::uint64_t offset) const;

private:
    void resolve_batch(const std::vector<std::uint64_t>& offsets);

    const Sandbox& sandbox_;
    std::stop_token stop_;
    fs::path library_;
    /// Each offset's line, and then that of each call that it was inlined into.
    std::map<std::uint64_t, std::vector<SourceLine>> known_;
    std::map<std::string, std::set<std::string>> callers_;  ///< by place
};

}  // namespace evokernel
