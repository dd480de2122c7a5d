#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/files.h"

struct git_repository;

namespace evokernel {

/// The name that git's settings give the person at this machine, if they give one.
std::optional<std::string> git_user_name();

/// The bare git repository in which every attempt is a commit. People use git on it too.
class History {
public:
    using Files = std::map<std::string, std::string>;  ///< path to content
    using Refs = std::map<std::string, std::string>;   ///< name to object

    struct Header {
        std::string parent;  ///< the first, if it has any
        std::int64_t seconds = 0;
        bool is_ours = false;    ///< `commit` made it, and nobody has rewritten it
        bool is_sealed = false;  ///< which its seal proves, if it has one
    };

    struct Tree {
        Files files;
        std::vector<std::string> lost;  ///< the paths that cannot be read; "/" for all
    };

    /// Whether a repository is there, with any ref.
    static bool has_refs(const fs::path& folder);

    /// Creates the repository if it is missing.
    explicit History(fs::path folder);

    /// False if git refuses one of the paths, or if one is both a file and a folder.
    bool can_hold(const Files& files) const;

    /// Returns the commit's hash. `parent` may be empty. The message gains a seal: a hash of all the rest.
    std::string commit(const Files& files, const std::string& message, const std::string& author,
                       const std::string& parent) const;

    /// Returns the blob's hash.
    std::string store(std::string_view bytes) const;

    /// These give nothing for what is missing or damaged.
    std::optional<Header> header(const std::string& commit) const;
    Tree tree(const std::string& commit) const;
    std::optional<std::string> blob(const std::string& hash) const;

    bool has(const std::string& object) const;

    /// The object of a ref, by its whole name; empty if there is no such ref.
    std::string ref(const std::string& name) const;

    /// Moves a ref from `former`, which is empty for a new one. Throws if someone else has moved it since.
    void move_ref(const std::string& name, const std::string& former, const std::string& object) const;

    /// An empty `object` deletes the ref.
    void set_ref(const std::string& name, const std::string& object) const {
        move_ref(name, ref(name), object);
    }

    /// By the rest of their names.
    Refs refs(const std::string& prefix) const;

    std::string branch(const std::string& name) const { return ref("refs/heads/" + name); }

    void tag(const std::string& name, const std::string& commit, const std::string& message) const;

    /// The messages of the annotated tags whose names start with `prefix`, by the rest of their names.
    std::map<std::string, std::string> tags(const std::string& prefix) const;

    /// Makes `branch` what a clone checks out.
    void set_head(const std::string& branch) const;

    // For its upkeep, which works on the files themselves.
    const fs::path& folder() const { return folder_; }
    git_repository* repository() const { return repository_.get(); }
    void open();
    void check(int status) const;
    void break_lock(const std::string& file) const;

private:
    fs::path folder_;
    std::unique_ptr<git_repository, void (*)(git_repository*)> repository_;
};

}  // namespace evokernel
