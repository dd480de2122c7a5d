#include <git2.h>

#include "core/workspace/git_object.h"
#include "core/workspace/history.h"

namespace evokernel {
namespace {

constexpr std::size_t kFanOutDigits = 2;

struct LooseObjects {
    std::vector<git_oid> ids;
    std::vector<fs::path> files;  ///< with what killed runs left half written
};

LooseObjects find_loose(const fs::path& objects) {
    LooseObjects loose;
    for (const auto& entry : fs::recursive_directory_iterator(objects)) {
        const auto folder = entry.path().parent_path().filename().string();
        const auto name = entry.path().filename().string();
        git_oid id;
        if (folder.size() == kFanOutDigits && folder.size() + name.size() == GIT_OID_HEXSZ &&
            git_oid_fromstr(&id, (folder + name).c_str()) == 0)
            loose.ids.push_back(id);
        else if (!name.starts_with("tmp_object_git2_") && !name.starts_with("pack_git2_"))
            continue;
        loose.files.push_back(entry.path());
    }
    return loose;
}

}  // namespace

void History::pack() const {
    const auto loose = find_loose(folder_ / "objects");
    if (!loose.ids.empty()) {
        Owned<git_packbuilder, git_packbuilder_free> builder;
        check(git_packbuilder_new(&builder.pointer, repository_.get()));
        for (const auto& id : loose.ids) check(git_packbuilder_insert(builder.pointer, &id, nullptr));
        check(git_packbuilder_write(builder.pointer, nullptr, 0, nullptr, nullptr));
    }
    for (const auto& file : loose.files) fs::remove(file);

    // A run that was killed here left a lock, which would keep the branches from ever being packed again.
    break_lock("packed-refs");
    std::vector<fs::path> locks;
    for (const auto& entry : fs::recursive_directory_iterator(folder_ / "refs")) {
        if (entry.path().extension() == ".lock") locks.push_back(entry.path());
    }
    for (const auto& lock : locks) fs::remove(lock);
    Owned<git_refdb, git_refdb_free> references;
    check(git_repository_refdb(&references.pointer, repository_.get()));
    check(git_refdb_compress(references.pointer));
}

}  // namespace evokernel
