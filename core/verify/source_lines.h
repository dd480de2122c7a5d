#pragma once

#include <climits>
#include <map>
#include <set>

#include "core/domain/verdict.h"
#include "core/execute/sandbox.h"

namespace evokernel {

/// Offsets in a candidate's library: that of a call, and then those of the calls that led to it.
using CodeSite = std::vector<std::uint64_t>;

/// As core/runner/protocol.h writes one.
CodeSite read_site(std::string_view text);

/// The line at which a kernel of parts begins its helpers; beyond any line for another kernel.
int first_helper_line(std::string_view source);

/// Turns offsets in a candidate's library into lines of its own source, past any inlined library calls.
class SourceLines {
public:
    SourceLines(const Sandbox& sandbox, std::stop_token stop, fs::path library,
                int first_helper_line = INT_MAX)
        : sandbox_(sandbox),
          stop_(std::move(stop)),
          library_(std::move(library)),
          first_helper_line_(first_helper_line) {}

    /// Looks up, all at once, those that are new.
    void resolve(const std::set<std::uint64_t>& offsets);
    SourceLine at(std::uint64_t offset) const;
    /// The line that pays for it. A helper that was inlined in several places is paid for by each caller.
    SourceLine payer_of(std::uint64_t offset) const;

    CallStack stack_at(const CodeSite& site) const;
    /// The innermost line that is not in a helper, if there is one.
    SourceLine own_line(const CallStack& stack) const;

private:
    void resolve_batch(const std::vector<std::uint64_t>& offsets);

    const Sandbox& sandbox_;
    std::stop_token stop_;
    fs::path library_;
    int first_helper_line_;
    /// Each offset's line, and then that of each call that it was inlined into.
    std::map<std::uint64_t, std::vector<SourceLine>> known_;
    std::map<std::string, std::set<std::string>> callers_;  ///< by place
};

}  // namespace evokernel
