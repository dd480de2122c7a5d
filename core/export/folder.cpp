#include "core/export/folder.h"

#include <nlohmann/json.hpp>

#include "core/base/own_files.h"
#include "core/domain/json.h"
#include "core/package/manifest.h"

namespace evokernel {
namespace {

constexpr auto kFingerprints = "fingerprints";

std::string text_of(const Json& manifest) { return dump(manifest, 2) + "\n"; }

bool is_inside(const std::string& name) {
    return !name.starts_with('/') && !contains("/" + name + "/", "/../");
}

/// kernel.json cannot hold its own fingerprint, so it holds that of the rest of itself.
std::string own_fingerprint(Json manifest) {
    manifest[kFingerprints].erase(kManifestFile);
    return fingerprint_of(text_of(manifest));
}

/// What kernel.json says that the last export wrote: a fingerprint for each file.
std::map<std::string, std::string> written_earlier(const fs::path& folder) try {
    if (!fs::is_regular_file(folder / kManifestFile)) return {};
    const auto bytes = read_file(folder / kManifestFile);
    const auto manifest = parse_input(bytes);
    auto earlier = manifest.at(kFingerprints).get<std::map<std::string, std::string>>();
    std::erase_if(earlier, [](const auto& file) { return !is_inside(file.first); });
    if (auto& own = earlier[kManifestFile]; own == own_fingerprint(manifest)) own = fingerprint_of(bytes);
    return earlier;
} catch (const Json::exception&) {  // then it is not as an export wrote it
    return {};
}

void add_fingerprints(ExportFiles& files) {
    auto manifest = Json::parse(files.at(kManifestFile));
    manifest["files"] = Json::array();
    manifest[kFingerprints] = Json::object();
    for (const auto& [name, bytes] : files) {
        manifest["files"].push_back(name);
        if (name != kManifestFile) manifest[kFingerprints][name] = fingerprint_of(bytes);
    }
    const auto own = own_fingerprint(manifest);
    manifest[kFingerprints][kManifestFile] = own;
    files[kManifestFile] = text_of(manifest);
}

}  // namespace

std::vector<fs::path> write_export(ExportFiles files, const fs::path& folder) {
    if (fs::exists(folder) && !fs::is_directory(folder))
        throw InputError("{} is not a folder", folder.string());
    add_fingerprints(files);
    const auto earlier = written_earlier(folder);
    std::vector<std::string> in_the_way;
    for (const auto& [name, bytes] : files) {
        if (!may_replace(folder / checked_name(name), bytes, earlier.contains(name) ? earlier.at(name) : ""))
            in_the_way.push_back((folder / name).string());
    }
    if (!in_the_way.empty()) {
        throw InputError(
            "the export would replace what you wrote or changed: {}. Nothing was written; choose another "
            "folder, or move that away",
            abridge(join(in_the_way, ", "), 400));
    }

    for (const auto& [name, fingerprint] : earlier) {
        const auto file = folder / name;
        if (!files.contains(name) && fs::is_regular_file(file) &&
            fingerprint_of(read_file(file)) == fingerprint)
            fs::remove(file);
    }
    std::vector<fs::path> written;
    // kernel.json goes last, so that an export that is cut short still knows the files of the one before.
    for (const auto& [name, bytes] : files) {
        written.push_back(folder / name);
        if (name != kManifestFile) write_file(folder / name, bytes);
    }
    write_file(folder / kManifestFile, files.at(kManifestFile));
    return written;
}

}  // namespace evokernel
