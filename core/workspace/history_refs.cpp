#include <git2.h>

#include <algorithm>
#include <thread>

#include "core/workspace/git_object.h"
#include "core/workspace/history.h"

namespace evokernel {
namespace {

/// Git holds a ref's lock for milliseconds.
constexpr int kLockChecks = 50;
constexpr std::chrono::milliseconds kLockPause{20};

using Reference = Owned<git_reference, git_reference_free>;

}  // namespace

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

std::vector<std::string> History::tips() const {
    std::vector<std::string> tips;
    for (auto& [name, commit] : refs("refs/heads/")) tips.push_back(std::move(commit));
    return tips;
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
