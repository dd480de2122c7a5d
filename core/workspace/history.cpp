#include "core/workspace/history.h"

#include <git2.h>

#include <algorithm>
#include <cerrno>
#include <thread>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/workspace/git_object.h"

namespace evokernel {
namespace {

constexpr auto kEmail = "evokernel@localhost";
constexpr std::string_view kSeal = "\nEvoKernel-Seal: ";

/// Git holds a ref's lock for milliseconds.
constexpr int kLockChecks = 50;
constexpr std::chrono::milliseconds kLockPause{20};

using Reference = Owned<git_reference, git_reference_free>;

void start_libgit2() {
    [[maybe_unused]] static const bool started = [] {
        git_libgit2_init();
        git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
#if LIBGIT2_VER_MAJOR > 1 || LIBGIT2_VER_MINOR > 4  // that of Ubuntu 22.04 checks no owner
        // Workspaces get passed around, and libgit2 runs none of a repository's hooks or programs.
        git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
#endif
        return true;
    }();
}

/// The last line of a commit's message. It changes with the files, the parent, the author, the time and the
/// message, so no amended, picked or rebased commit has its own.
std::string seal_of(const git_oid& tree, std::string_view parent, const git_signature& author,
                    std::string_view message) {
    return fmt::format("{}{}\n", kSeal,
                       content_hash({std::string(git_oid_tostr_s(&tree)), parent, author.name,
                                     std::to_string(author.when.time), message}));
}

/// From the commit's own text, since git may have been told to take it for a first one.
std::string first_parent(const git_commit* commit) {
    constexpr std::string_view kParent = "parent ";
    const auto lines = split(git_commit_raw_header(commit), '\n');
    return lines.size() > 1 && lines[1].starts_with(kParent) ? std::string(lines[1].substr(kParent.size()))
                                                             : "";
}

void read_folder(const History& history, git_repository* repository, const git_oid* id,
                 const std::string& folder, History::Tree& read) {
    Owned<git_tree, git_tree_free> tree;
    if (git_tree_lookup(&tree.pointer, repository, id) < 0)
        return read.lost.push_back(folder.empty() ? "/" : folder);
    for (std::size_t i = 0; i < git_tree_entrycount(tree.pointer); ++i) {
        const auto* entry = git_tree_entry_byindex(tree.pointer, i);
        const auto path = folder + git_tree_entry_name(entry);
        if (git_tree_entry_type(entry) == GIT_OBJECT_TREE)
            read_folder(history, repository, git_tree_entry_id(entry), path + "/", read);
        else if (auto bytes = history.blob(git_oid_tostr_s(git_tree_entry_id(entry))))
            read.files[path] = std::move(*bytes);
        else
            read.lost.push_back(path);
    }
}

}  // namespace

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
    open();
}

void History::open() {
    git_repository* repository = nullptr;
    check(fs::exists(folder_ / "HEAD") ? git_repository_open_bare(&repository, folder_.c_str())
                                       : git_repository_init(&repository, folder_.c_str(), 1));
    repository_.reset(repository);
    Owned<git_odb, git_odb_free> objects;
    check(git_repository_odb(&objects.pointer, repository));
    check(guard_loose_objects(objects.pointer, folder_ / "objects"));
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

std::optional<std::string> git_user_name() {
    start_libgit2();
    Owned<git_config, git_config_free> settings;
    Owned<git_config_entry, git_config_entry_free> name;
    if (git_config_open_default(&settings.pointer) < 0 ||
        git_config_get_entry(&name.pointer, settings.pointer, "user.name") < 0 ||
        name.pointer->value == nullptr || trim(name.pointer->value).empty())
        return std::nullopt;
    return printable(trim(name.pointer->value));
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
    auto sealed = replace_all(message, std::string(1, '\0'), " ");
    sealed += seal_of(*git_tree_id(tree.pointer), parent, *signature.pointer, sealed);
    check(git_commit_create_v(&id, repository, nullptr, signature.pointer, signature.pointer, nullptr,
                              sealed.c_str(), tree.pointer, parent.empty() ? 0 : 1, parent_commit.pointer));
    return git_oid_tostr_s(&id);
}

std::string History::store(std::string_view bytes) const {
    git_oid id;
    check(git_blob_create_from_buffer(&id, repository_.get(), bytes.data(), bytes.size()));
    return git_oid_tostr_s(&id);
}

std::optional<History::Header> History::header(const std::string& commit) const {
    const auto id = id_of(commit);
    Owned<git_commit, git_commit_free> found;
    if (git_commit_lookup(&found.pointer, repository_.get(), &id) < 0) return std::nullopt;
    const auto& author = *git_commit_author(found.pointer);
    const auto& committer = *git_commit_committer(found.pointer);
    const std::string_view message = git_commit_message_raw(found.pointer);
    const auto seal = message.rfind(kSeal);
    Header header{.parent = first_parent(found.pointer),
                  .seconds = committer.when.time,
                  .is_sealed = seal != std::string_view::npos};
    header.is_ours = std::string_view(author.email) == kEmail &&
                     std::string_view(committer.email) == kEmail &&
                     std::string_view(author.name) == committer.name &&
                     author.when.time == committer.when.time && git_commit_parentcount(found.pointer) <= 1 &&
                     (!header.is_sealed ||
                      message.substr(seal) == seal_of(*git_commit_tree_id(found.pointer), header.parent,
                                                      author, message.substr(0, seal)));
    return header;
}

History::Tree History::tree(const std::string& commit) const {
    const auto id = id_of(commit);
    Owned<git_commit, git_commit_free> found;
    if (git_commit_lookup(&found.pointer, repository_.get(), &id) < 0) return {.lost = {"/"}};
    Tree read;
    read_folder(*this, repository_.get(), git_commit_tree_id(found.pointer), "", read);
    return read;
}

std::optional<std::string> History::blob(const std::string& hash) const {
    const auto id = id_of(hash);
    Owned<git_blob, git_blob_free> blob;
    if (git_blob_lookup(&blob.pointer, repository_.get(), &id) < 0) return std::nullopt;
    return std::string(static_cast<const char*>(git_blob_rawcontent(blob.pointer)),
                       git_blob_rawsize(blob.pointer));
}

bool History::has(const std::string& object) const {
    const auto id = id_of(object);
    Owned<git_odb, git_odb_free> objects;
    check(git_repository_odb(&objects.pointer, repository_.get()));
    return git_odb_exists(objects.pointer, &id) == 1;
}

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

void History::check(int status) const {
    if (status >= 0) return;
    // libgit2 leaves some failed writes without a message of their own.
    if (errno == ENOSPC || errno == EDQUOT) throw_system_error("write to " + folder_.string());
    const auto* error = git_error_last();
    throw EnvironmentError("{}: {}. If it is damaged, `evokernel repair` mends it", folder_.string(),
                           error != nullptr ? error->message : "git failed");
}

bool History::has_refs(const fs::path& folder) {
    std::error_code missing;
    const fs::recursive_directory_iterator loose(folder / "refs", missing);
    return fs::exists(folder / "packed-refs") ||
           std::any_of(begin(loose), end(loose), [](const auto& entry) { return entry.is_regular_file(); });
}

std::string History::ref(const std::string& name) const {
    git_oid id;
    const int status = git_reference_name_to_id(&id, repository_.get(), name.c_str());
    if (status == GIT_ENOTFOUND) return "";
    check(status);
    return git_oid_tostr_s(&id);
}

void History::move_ref(const std::string& name, const std::string& former, const std::string& object) const {
    if (former == object) return;
    break_lock(name);
    if (object.empty()) {
        break_lock("packed-refs");
        return check(git_reference_remove(repository_.get(), name.c_str()));
    }
    const auto from = id_of(former);
    const auto to = id_of(object);
    Reference reference;
    check(git_reference_create_matching(&reference.pointer, repository_.get(), name.c_str(), &to,
                                        former.empty() ? 0 : 1, former.empty() ? nullptr : &from, nullptr));
}

History::Refs History::refs(const std::string& prefix) const {
    Owned<git_reference_iterator, git_reference_iterator_free> references;
    check(git_reference_iterator_glob_new(&references.pointer, repository_.get(), (prefix + "*").c_str()));
    Refs found;
    while (true) {
        Reference reference;
        const int status = git_reference_next(&reference.pointer, references.pointer);
        if (status == GIT_ITEROVER) return found;
        check(status);
        if (const auto* target = git_reference_target(reference.pointer))
            found.emplace(git_reference_name(reference.pointer) + prefix.size(), git_oid_tostr_s(target));
    }
}

std::map<std::string, std::string> History::tags(const std::string& prefix) const {
    std::map<std::string, std::string> messages;
    for (const auto& [name, target] : refs("refs/tags/" + prefix)) {
        const auto id = id_of(target);
        Owned<git_tag, git_tag_free> tag;
        if (git_tag_lookup(&tag.pointer, repository_.get(), &id) == 0 &&
            git_tag_message(tag.pointer) != nullptr)
            messages[name] = git_tag_message(tag.pointer);
    }
    return messages;
}

/// A lock that stays is from a run that was killed. One that goes was of someone's own git.
void History::break_lock(const std::string& file) const {
    const auto lock = folder_ / (file + ".lock");
    std::error_code ignored;
    for (int checks = 0; fs::exists(lock, ignored); ++checks) {
        if (checks == kLockChecks) return void(fs::remove(lock, ignored));
        std::this_thread::sleep_for(kLockPause);
    }
}

void History::set_head(const std::string& branch) const {
    const auto text = "ref: refs/heads/" + branch + "\n";
    if (read_file(folder_ / "HEAD") != text) write_file(folder_ / "HEAD", text);
}

}  // namespace evokernel
