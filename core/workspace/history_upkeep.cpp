#include "core/workspace/history_upkeep.h"

#include <git2.h>

#include "core/base/text.h"
#include "core/workspace/git_object.h"

namespace evokernel {
namespace {

constexpr std::size_t kFanOutDigits = 2;

struct LooseObjects {
    std::vector<std::string> hashes;
    std::vector<fs::path> files;  ///< with what killed runs left half written
};

std::vector<fs::path> files_in(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code missing;
    for (const auto& entry : fs::recursive_directory_iterator(folder, missing)) {
        if (entry.is_regular_file()) files.push_back(entry.path());
    }
    return files;
}

LooseObjects find_loose(const fs::path& objects) {
    LooseObjects loose;
    for (const auto& file : files_in(objects)) {
        const auto folder = file.parent_path().filename().string();
        const auto name = file.filename().string();
        const auto id = id_of(folder + name);
        // A push that is under way keeps its objects one folder deeper.
        if (folder.size() == kFanOutDigits && git_oid_is_zero(&id) == 0 &&
            file.parent_path().parent_path() == objects)
            loose.hashes.push_back(folder + name);
        else if (!name.starts_with("tmp_object_git2_") && !name.starts_with("pack_git2_"))
            continue;
        loose.files.push_back(file);
    }
    return loose;
}

void move_aside(const fs::path& file, const fs::path& history) {
    auto place = history / "damaged" / file.lexically_relative(history);
    while (fs::exists(place)) place += "~";
    fs::create_directories(place.parent_path());
    fs::rename(file, place);
}

/// Reading an object checks its hash.
bool is_sound(git_odb* objects, const std::string& hash) {
    const auto id = id_of(hash);
    Owned<git_odb_object, git_odb_object_free> object;
    return git_odb_read(&object.pointer, objects, &id) == 0;
}

/// The objects of one pack, which `index` lists.
struct Pack {
    explicit Pack(const fs::path& index) {
        git_odb_backend* backend = nullptr;
        const auto note = [](const git_oid* id, void* list) {
            static_cast<std::vector<std::string>*>(list)->emplace_back(git_oid_tostr_s(id));
            return 0;
        };
        is_listed = git_odb_new(&objects.pointer) == 0 &&
                    git_odb_backend_one_pack(&backend, index.c_str()) == 0 &&
                    git_odb_add_backend(objects.pointer, backend, 1) == 0 &&
                    git_odb_foreach(objects.pointer, note, &hashes) == 0;
    }

    Owned<git_odb, git_odb_free> objects;
    std::vector<std::string> hashes;
    bool is_listed = false;
};

}  // namespace

void pack_history(const History& history) {
    const auto loose = find_loose(history.folder() / "objects");
    if (!loose.hashes.empty()) {
        Owned<git_packbuilder, git_packbuilder_free> builder;
        history.check(git_packbuilder_new(&builder.pointer, history.repository()));
        for (const auto& hash : loose.hashes) {
            const auto id = id_of(hash);
            history.check(git_packbuilder_insert(builder.pointer, &id, nullptr));
        }
        history.check(git_packbuilder_write(builder.pointer, nullptr, 0, nullptr, nullptr));
    }
    for (const auto& file : loose.files) fs::remove(file);

    // A run that was killed here left a lock, which would keep the branches from ever being packed again.
    history.break_lock("packed-refs");
    for (auto file : files_in(history.folder() / "refs")) {
        if (file.extension() == ".lock")
            history.break_lock(file.replace_extension().lexically_relative(history.folder()));
    }
    Owned<git_refdb, git_refdb_free> references;
    history.check(git_repository_refdb(&references.pointer, history.repository()));
    history.check(git_refdb_compress(references.pointer));
}

std::vector<std::string> set_damage_aside(History& history) {
    std::vector<std::string> damaged;
    const auto set_aside = [&](const fs::path& file) {
        damaged.push_back(file.lexically_relative(history.folder()));
        move_aside(file, history.folder());
    };
    const auto objects = history.folder() / "objects";
    Owned<git_odb, git_odb_free> loose;
    git_odb_backend* backend = nullptr;
    history.check(git_odb_new(&loose.pointer));
    history.check(git_odb_backend_loose(&backend, objects.c_str(), -1, 1, 0, 0));
    history.check(git_odb_add_backend(loose.pointer, backend, 1));
    history.check(guard_loose_objects(loose.pointer, objects));
    for (const auto& hash : find_loose(objects).hashes) {
        if (is_sound(loose.pointer, hash)) continue;
        damaged.push_back(hash);
        move_aside(objects / hash.substr(0, kFanOutDigits) / hash.substr(kFanOutDigits), history.folder());
    }

    // What a damaged pack still gives becomes loose again.
    for (auto file : files_in(objects / "pack")) {
        if (file.extension() != ".idx") continue;
        const Pack pack(file);
        std::vector<std::string> sound;
        for (const auto& hash : pack.hashes)
            (is_sound(pack.objects.pointer, hash) ? sound : damaged).push_back(hash);
        if (pack.is_listed && sound.size() == pack.hashes.size()) continue;
        for (const auto& hash : sound) {
            auto id = id_of(hash);
            Owned<git_odb_object, git_odb_object_free> object;
            history.check(git_odb_read(&object.pointer, pack.objects.pointer, &id));
            history.check(git_odb_write(&id, loose.pointer, git_odb_object_data(object.pointer),
                                        git_odb_object_size(object.pointer),
                                        git_odb_object_type(object.pointer)));
        }
        for (const auto* extension : {".idx", ".pack", ".bitmap", ".rev"}) {
            if (fs::exists(file.replace_extension(extension))) set_aside(file);
        }
    }

    git_oid id;
    const auto is_broken = [&](const std::string& name) {
        const int status = git_reference_name_to_id(&id, history.repository(), name.c_str());
        return status < 0 && status != GIT_ENOTFOUND && status != GIT_EINVALIDSPEC;
    };
    if (is_broken("refs/of-no-name")) set_aside(history.folder() / "packed-refs");
    for (const auto& file : files_in(history.folder() / "refs")) {
        if (is_broken(file.lexically_relative(history.folder()))) set_aside(file);
    }
    // Git's own index of commits would still list the lost ones.
    if (!damaged.empty()) fs::remove(objects / "info/commit-graph");
    history.open();
    return damaged;
}

void cut_off_parents(const History& history, std::set<std::string> commits) {
    if (commits.empty()) return;
    const auto file = history.folder() / "shallow";
    const auto before = fs::exists(file) ? read_file(file) : "";
    for (const auto line : split(before, '\n')) commits.emplace(line);
    const auto after = join({commits.begin(), commits.end()}, "\n") + "\n";
    if (after != before) write_file(file, after);
}

}  // namespace evokernel
