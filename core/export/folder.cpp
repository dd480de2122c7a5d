#include "core/export/folder.h"

#include <nlohmann/json.hpp>

#include <set>

#include "core/base/own_files.h"
#include "core/domain/json_input.h"
#include "core/package/manifest.h"

namespace evokernel {
namespace {

constexpr auto kFingerprints = "fingerprints";

std::string text_of(const Json& manifest) { return dump(manifest, 2) + "\n"; }

bool is_inside(const std::string& name) {
    return !name.starts_with('/') && !contains("/" + name + "/", "/../");
}

/// What kernel.json says that the last export wrote.
struct Earlier {
    std::map<std::string, std::string> fingerprints;
    std::set<std::string> unproven;  ///< written by release 0.1, which kept no record of their content
};

/// kernel.json cannot hold its own fingerprint, so it holds that of the rest of itself.
std::string own_fingerprint(Json manifest) {
    manifest[kFingerprints].erase(kManifestFile);
    return fingerprint_of(text_of(manifest));
}

/// That release named only the kernel and its header by their content.
Earlier written_without_fingerprints(const Json& manifest, const fs::path& folder, const ExportFiles& files) {
    Earlier earlier{.unproven = {kManifestFile}};
    for (const auto& name : manifest.value("files", Json::array())) {
        if (name.is_string() && is_inside(name)) earlier.unproven.insert(name.get<std::string>());
    }
    for (const auto& [name, text] : manifest.contains("files") ? ExportFiles() : files) {  // nor even a list
        if (name.starts_with("kernel.") || name.starts_with("original/") || name == "task.h" ||
            name == "model_new.py")
            earlier.unproven.insert(name);
    }
    const auto source = manifest.value(Json::json_pointer("/build/source"), "");
    if (!is_inside(source) || !fs::is_regular_file(folder / source) ||
        !fs::is_regular_file(folder / "task.h") || !manifest.contains("identity") ||
        manifest.value("form", "") == name_of(ExportForm::Project))
        return earlier;
    const ExportFiles pair{{source, read_file(folder / source)}, {"task.h", read_file(folder / "task.h")}};
    const bool is_unchanged = manifest["identity"] == kernel_identity(pair.at(source), pair.at("task.h"));
    for (const auto& [name, bytes] : pair) {
        if (is_unchanged) earlier.fingerprints[name] = fingerprint_of(bytes);
        if (is_unchanged || name == source) earlier.unproven.erase(name);
    }
    return earlier;
}

Earlier written_earlier(const fs::path& folder, const ExportFiles& files) {
    if (!fs::is_regular_file(folder / kManifestFile)) return {};
    const auto bytes = read_file(folder / kManifestFile);
    const auto manifest = parse_input(bytes);
    if (!manifest.contains("commit")) return {};
    try {
        if (!manifest.contains(kFingerprints)) return written_without_fingerprints(manifest, folder, files);
        Earlier earlier{manifest.at(kFingerprints).get<std::map<std::string, std::string>>()};
        std::erase_if(earlier.fingerprints, [](const auto& file) { return !is_inside(file.first); });
        if (auto& own = earlier.fingerprints[kManifestFile]; own == own_fingerprint(manifest))
            own = fingerprint_of(bytes);
        return earlier;
    } catch (const Json::exception&) {  // then it is not as an export wrote it
        return {};
    }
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

fs::path unused_folder(const fs::path& parent) {
    auto folder = parent / "earlier-export";
    for (int number = 2; fs::exists(folder); ++number)
        folder = parent / fmt::format("earlier-export-{}", number);
    return folder;
}

}  // namespace

WrittenExport write_export(ExportFiles files, const fs::path& folder) {
    if (fs::exists(folder) && !fs::is_directory(folder))
        throw InputError("{} is not a folder", folder.string());
    add_fingerprints(files);
    auto earlier = written_earlier(folder, files);
    std::vector<std::string> in_the_way;
    for (const auto& [name, bytes] : files) {
        const auto recorded = earlier.fingerprints.contains(name) ? earlier.fingerprints.at(name) : "";
        if (may_replace(folder / checked_name(name), bytes, recorded))
            earlier.unproven.erase(name);
        else if (!earlier.unproven.contains(name))
            in_the_way.push_back((folder / name).string());
    }
    if (!in_the_way.empty()) {
        throw InputError(
            "the export would replace what you wrote or changed: {}. Nothing was written; choose another "
            "folder, or move that away",
            abridge(join(in_the_way, ", "), 400));
    }

    WrittenExport written;
    for (const auto& name : earlier.unproven) {
        if (!fs::is_regular_file(folder / name)) continue;
        if (written.set_aside.empty()) written.set_aside = unused_folder(folder);
        fs::create_directories((written.set_aside / name).parent_path());
        fs::rename(folder / name, written.set_aside / name);
    }
    for (const auto& [name, fingerprint] : earlier.fingerprints) {
        const auto file = folder / name;
        if (!files.contains(name) && fs::is_regular_file(file) &&
            fingerprint_of(read_file(file)) == fingerprint)
            fs::remove(file);
    }
    // kernel.json goes last, so that an export that is cut short still knows the files of the one before.
    for (const auto& [name, bytes] : files) {
        written.files.push_back(folder / name);
        if (name != kManifestFile) write_file(folder / name, bytes);
    }
    write_file(folder / kManifestFile, files.at(kManifestFile));
    return written;
}

}  // namespace evokernel
