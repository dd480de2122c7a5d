#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/files.h"

struct git_repository;

namespace evokernel {

/// The bare git repository in which every attempt is a commit.
class History {
public:
    using Files = std::map<std::string, std::string>;  ///< path to content

    struct Commit {
        Files files;
        std::string message;
        std::int64_t seconds = 0;
    };

    /// Whether a repository is there, with any branch.
    static bool has_branches(const fs::path& folder);

    /// Creates the repository if it is missing.
    explicit History(fs::path folder);

    /// False if git refuses one of the paths, or if one is both a file and a folder.
    bool can_hold(const Files& files) const;

    /// Returns the commit's hash. `parent` may be empty.
    std::string commit(const Files& files, const std::string& message, const std::string& author,
                       const std::string& parent) const;

    Commit read(const std::string& commit) const;

    /// The commit of a branch; empty if there is no such branch.
    std::string branch(const std::string& name) const;

    /// An empty `commit` deletes the branch.
    void set_branch(const std::string& branch, const std::string& commit) const;

    /// The commit of every branch.
    std::vector<std::string> tips() const;

    void tag(const std::string& name, const std::string& commit, const std::string& message) const;

    /// The messages of the annotated tags whose names start with `prefix`, by commit.
    std::map<std::string, std::string> tags(const std::string& prefix) const;

    /// Moves the loose objects into a new pack, and the loose refs into one file. Being killed loses nothing.
    void pack() const;

    /// Makes `branch` what a clone checks out.
    void set_head(const std::string& branch) const;

private:
    void check(int status) const;
    void break_lock(const std::string& file) const;
    std::vector<std::string> targets_of(const std::string& glob) const;

    fs::path folder_;
    std::unique_ptr<git_repository, void (*)(git_repository*)> repository_;
};

}  // namespace evokernel
