#include "core/pool/worker_files.h"

#include <nlohmann/json.hpp>
#include <sys/utsname.h>

#include "core/base/hash.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/domain/json.h"

namespace evokernel {
namespace {

/// Where each file is here, by its path in an installation.
using Files = std::map<std::string, fs::path>;

Files shared_files() {
    Files files;
    for (const auto* name : {"worker", "python", "emulator", "operator-host", "projects", "resources/allowed",
                             "resources/doctor", "resources/kernels"}) {
        const auto root = paths::shared(name);
        for (const auto& entry :
             fs::recursive_directory_iterator(root, fs::directory_options::follow_directory_symlink)) {
            if (entry.is_regular_file() && entry.path().extension() != ".pyc")
                files[fs::path("share/evokernel") / name / entry.path().lexically_relative(root)] =
                    entry.path();
        }
    }
    for (const auto& chip : paths::resources_in("chips"))
        files["share/evokernel/resources/chips" / chip.filename()] = chip;
    return files;
}

Files programs() {
    Files files;
    const auto prefix = paths::program("evokernel-worker").parent_path().parent_path();
    for (const auto& recipe : Json::parse(read_file(paths::shared("worker") / "recipes.json"))) {
        const std::string name = recipe.at("file");
        files[name] = prefix / name;
    }
    return files;
}

}  // namespace

const std::string& worker_version() {
    static const auto name = [] {
        std::string hashes;
        for (const auto& files : {shared_files(), programs()}) {
            for (const auto& [path, file] : files) hashes += content_hash({path, read_file(file)});
        }
        return content_hash({hashes}).substr(0, 16);
    }();
    return name;
}

std::string start_script() { return read_file(paths::shared("worker") / "python/start.py"); }

void send_worker(Process& to, std::string_view machine) {
    utsname ours{};
    uname(&ours);
    auto files = shared_files();
    if (machine == ours.machine) files.merge(programs());
    auto listing = Json::array();
    std::string bytes;
    for (const auto& [path, file] : files) {
        const auto content = read_file(file);
        listing.push_back({path, content.size(), !path.starts_with("share/")});
        bytes += content;
    }
    to.send_line(dump(listing));
    to.send_line(bytes);
}

}  // namespace evokernel
