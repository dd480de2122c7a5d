#include "core/backend/piecewise_build.h"

#include <future>
#include <sstream>

#include "core/backend/pieces.h"
#include "core/base/hash.h"
#include "core/base/machine.h"

namespace evokernel {
namespace {

constexpr auto kSectionStarts = "sections";
constexpr auto kOpening = "opening.h";
constexpr auto kCachedObject = "piece.o";
constexpr std::uintmax_t kObjectCacheBytes = 128 << 20;
constexpr std::size_t kMostCompilers = 4;

/// Leaves KEY.o beside each KEY.cpp.
bool compile_units(const Tools& tools, const Target& target, const fs::path& folder, Words options,
                   const std::string& opening, const Words& keys) {
    if (keys.empty()) return true;
    auto includes = target.include_folders;
    if (!opening.empty()) {
        try {
            includes.push_back(tools.precompiled(kOpening, opening, options, includes));
        } catch (const EnvironmentError&) {  // the candidate wrote it
            return false;
        }
        options.insert(options.end(), {"-include", kOpening});
    }
    const auto cores = static_cast<std::size_t>(this_machine().cores);
    std::vector<Words> shares(std::min({cores, kMostCompilers, keys.size()}));
    for (std::size_t i = 0; i < keys.size(); ++i) shares[i % shares.size()].push_back(keys[i] + ".cpp");
    std::vector<std::future<bool>> compilers;
    compilers.reserve(shares.size());
    for (const auto& files : shares) {
        compilers.push_back(std::async(std::launch::async, [&] {
            return tools.compile(folder, options + Words{"-c"} + files, includes).has_value();
        }));
    }
    return std::ranges::all_of(compilers, [](auto& compiler) { return compiler.get(); });
}

void keep_objects(const FolderCache& objects, const fs::path& folder, const Words& keys) {
    std::map<std::string, fs::path> entries;
    for (const auto& key : keys) {
        fs::create_directory(entries[key] = folder / key);
        fs::copy_file(folder / (key + ".o"), entries[key] / kCachedObject);
    }
    if (!entries.empty()) objects.adopt_all(entries);
}

bool fetch_object(const FolderCache& objects, const std::string& key, const fs::path& file) {
    const auto entry = objects.find(key);
    if (!entry) return false;
    // A crash of the machine can leave a cached file empty, and another process may just be removing it.
    std::error_code failure;
    if (fs::copy_file(*entry / kCachedObject, file, fs::copy_options::overwrite_existing, failure) &&
        !fs::is_empty(file))
        return true;
    fs::remove_all(*entry, failure);
    return false;
}

}  // namespace

bool build_in_pieces(const Tools& tools, const Target& target, std::string_view source,
                     const fs::path& folder, const Words& options, const Words& link_flags) {
    const auto pieces = Pieces::of(source);
    if (!pieces) return false;
    const FolderCache objects("objects", kObjectCacheBytes);
    const auto compile_options = options + Words{"-fPIC"};
    const auto identity = build_identity(compile_options, target.include_folders);
    const auto header = read_file(folder / "task.h");
    Words files;
    Words missing;
    for (const auto& unit : pieces->units) {
        const auto key = content_hash({unit, header, identity});
        if (fetch_object(objects, key, folder / files.emplace_back(key + ".o"))) continue;
        write_file(folder / (key + ".cpp"), unit);
        missing.push_back(key);
    }
    if (!compile_units(tools, target, folder, compile_options, pieces->opening, missing)) return false;
    keep_objects(objects, folder, missing);
    if (!tools.compile(folder, options + files + link_flags, target.include_folders)) return false;

    for (const auto& file : files) fs::remove(folder / file);
    for (const auto& key : missing) fs::remove(folder / (key + ".cpp"));
    std::string starts;
    for (const auto& [name, line] : pieces->first_lines)
        starts += fmt::format("{} {} {}\n", name, target.candidate_file(), line);
    write_file(folder / kSectionStarts, starts);
    return true;
}

std::map<std::string, SectionStart> section_starts(const fs::path& library) {
    const auto file = library.parent_path() / kSectionStarts;
    std::istringstream lines(fs::exists(file) ? read_file(file) : "");
    std::map<std::string, SectionStart> starts;
    for (std::string name; lines >> name;) lines >> starts[name].file >> starts[name].line;
    return starts;
}

}  // namespace evokernel
