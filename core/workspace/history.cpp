#include "core/workspace/history.h"

#include <git2.h>

#include <algorithm>
#include <cerrno>

#include "core/base/error.h"
#include "core/workspace/git_object.h"

namespace evokernel {
namespace {

constexpr auto kEmail = "evokernel@localhost";

void start_libgit2() {
    [[maybe_unused]] static const bool started = [] {
        git_libgit2_init();
        git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
        // Workspaces get passed around, and libgit2 runs none of a repository's hooks or programs.
        git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
        return true;
    }();
}

}  // namespace

bool History::has_branches(const fs::path& folder) {
    std::error_code missing;
    const fs::recursive_directory_iterator loose(folder / "refs/heads", missing);
    return fs::exists(folder / "packed-refs") ||
           std::any_of(begin(loose), end(loose), [](const auto& entry) { return entry.is_regular_file(); });
}

History::History(fs::path folder) : folder_(std::move(folder)), repository_(nullptr, git_repository_free) {
    start_libgit2();
    if (!fs::exists(folder_)) {
        // Made aside, so that it is there whole or not at all, whoever else is making it.
        const TemporaryFolder aside(folder_.parent_path());
        Owned<git_repository, git_repository_free> made;
        check(git_repository_init(&made.pointer, (aside.path() / "new").c_str(), 1));
        std::error_code lost_the_race;
        fs::rename(aside.path() / "new", folder_, lost_the_race);
    }
    git_repository* repository = nullptr;
    check(fs::exists(folder_ / "HEAD") ? git_repository_open_bare(&repository, folder_.c_str())
                                       : git_repository_init(&repository, folder_.c_str(), 1));
    repository_.reset(repository);
}

bool History::can_hold(const Files& files) const {
    Owned<git_index, git_index_free> index;
    check(git_index_new(&index.pointer));
    for (const auto& [path, content] : files) {
        const git_index_entry entry{.mode = GIT_FILEMODE_BLOB, .path = path.c_str()};
        if (git_index_add(index.pointer, &entry) < 0) return false;
        // The index lets some of these through, and would then lose one of the two.
        const auto inside = files.lower_bound(path + "/");
        if (inside != files.end() && inside->first.starts_with(path + "/")) return false;
    }
    return true;
}

std::string History::commit(const Files& files, const std::string& message, const std::string& author,
                            const std::string& parent) const {
    auto* repository = repository_.get();
    Owned<git_index, git_index_free> index;
    check(git_index_new(&index.pointer));
    for (const auto& [path, content] : files) {
        git_index_entry entry{.mode = GIT_FILEMODE_BLOB, .path = path.c_str()};
        check(git_blob_create_from_buffer(&entry.id, repository, content.data(), content.size()));
        check(git_index_add(index.pointer, &entry));
    }
    git_oid id;
    Owned<git_tree, git_tree_free> tree;
    check(git_index_write_tree_to(&id, index.pointer, repository));
    check(git_tree_lookup(&tree.pointer, repository, &id));

    Owned<git_commit, git_commit_free> parent_commit;
    if (!parent.empty()) {
        check(git_oid_fromstr(&id, parent.c_str()));
        check(git_commit_lookup(&parent_commit.pointer, repository, &id));
    }
    Owned<git_signature, git_signature_free> signature;
    // Git refuses some names that a model may have, such as one with angle brackets.
    if (git_signature_now(&signature.pointer, author.c_str(), kEmail) < 0)
        check(git_signature_now(&signature.pointer, "evokernel", kEmail));
    check(git_commit_create_v(&id, repository, nullptr, signature.pointer, signature.pointer, nullptr,
                              message.c_str(), tree.pointer, parent.empty() ? 0 : 1, parent_commit.pointer));
    return git_oid_tostr_s(&id);
}

History::Commit History::read(const std::string& commit) const {
    git_oid id;
    check(git_oid_fromstr(&id, commit.c_str()));
    Owned<git_commit, git_commit_free> found;
    check(git_commit_lookup(&found.pointer, repository_.get(), &id));
    Owned<git_tree, git_tree_free> tree;
    check(git_commit_tree(&tree.pointer, found.pointer));
    Owned<git_index, git_index_free> index;
    check(git_index_new(&index.pointer));
    check(git_index_read_tree(index.pointer, tree.pointer));
    Commit read{.message = git_commit_message(found.pointer), .seconds = git_commit_time(found.pointer)};
    for (std::size_t i = 0; i < git_index_entrycount(index.pointer); ++i) {
        const auto* entry = git_index_get_byindex(index.pointer, i);
        Owned<git_blob, git_blob_free> blob;
        check(git_blob_lookup(&blob.pointer, repository_.get(), &entry->id));
        read.files[entry->path].assign(static_cast<const char*>(git_blob_rawcontent(blob.pointer)),
                                       git_blob_rawsize(blob.pointer));
    }
    return read;
}

std::string History::branch(const std::string& name) const {
    git_oid id;
    const int status = git_reference_name_to_id(&id, repository_.get(), ("refs/heads/" + name).c_str());
    if (status == GIT_ENOTFOUND) return "";
    check(status);
    return git_oid_tostr_s(&id);
}

void History::set_branch(const std::string& branch, const std::string& commit) const {
    const auto name = "refs/heads/" + branch;
    if (this->branch(branch) == commit) return;
    break_lock(name);
    if (commit.empty()) {
        break_lock("packed-refs");
        return check(git_reference_remove(repository_.get(), name.c_str()));
    }
    git_oid id;
    check(git_oid_fromstr(&id, commit.c_str()));
    Owned<git_reference, git_reference_free> reference;
    check(git_reference_create(&reference.pointer, repository_.get(), name.c_str(), &id, 1, nullptr));
}

std::vector<std::string> History::tips() const { return targets_of("refs/heads/*"); }

void History::tag(const std::string& name, const std::string& commit, const std::string& message) const {
    break_lock("refs/tags/" + name);
    Owned<git_object, git_object_free> target;
    check(git_revparse_single(&target.pointer, repository_.get(), commit.c_str()));
    Owned<git_signature, git_signature_free> signature;
    check(git_signature_now(&signature.pointer, "evokernel", kEmail));
    git_oid id;
    check(git_tag_create(&id, repository_.get(), name.c_str(), target.pointer, signature.pointer,
                         message.c_str(), 1));
}

std::map<std::string, std::string> History::tags(const std::string& prefix) const {
    std::map<std::string, std::string> messages;
    for (const auto& target : targets_of("refs/tags/" + prefix + "*")) {
        git_oid id;
        check(git_oid_fromstr(&id, target.c_str()));
        Owned<git_tag, git_tag_free> tag;
        if (git_tag_lookup(&tag.pointer, repository_.get(), &id) == 0 &&
            git_tag_message(tag.pointer) != nullptr)
            messages[git_oid_tostr_s(git_tag_target_id(tag.pointer))] = git_tag_message(tag.pointer);
    }
    return messages;
}

std::vector<std::string> History::targets_of(const std::string& glob) const {
    Owned<git_reference_iterator, git_reference_iterator_free> references;
    check(git_reference_iterator_glob_new(&references.pointer, repository_.get(), glob.c_str()));
    std::vector<std::string> targets;
    while (true) {
        Owned<git_reference, git_reference_free> reference;
        const int status = git_reference_next(&reference.pointer, references.pointer);
        if (status == GIT_ITEROVER) return targets;
        check(status);
        if (const auto* target = git_reference_target(reference.pointer))
            targets.emplace_back(git_oid_tostr_s(target));
    }
}

/// We are the only writer, so a lock file can only be from a run that was killed.
void History::break_lock(const std::string& file) const {
    std::error_code ignored;
    fs::remove(folder_ / (file + ".lock"), ignored);
}

void History::set_head(const std::string& branch) const {
    const auto text = "ref: refs/heads/" + branch + "\n";
    if (read_file(folder_ / "HEAD") != text) write_file(folder_ / "HEAD", text);
}

void History::check(int status) const {
    if (status >= 0) return;
    // libgit2 leaves some failed writes without a message of their own.
    if (errno == ENOSPC || errno == EDQUOT) throw_system_error("write to " + folder_.string());
    const auto* error = git_error_last();
    throw EnvironmentError("{}: {}", folder_.string(), error != nullptr ? error->message : "git failed");
}

}  // namespace evokernel
