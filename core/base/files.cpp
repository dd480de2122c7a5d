#include "core/base/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/base/error.h"
#include "core/base/random.h"

namespace evokernel {

std::string read_file(const fs::path& file) {
    const std::ifstream stream(file, std::ios::binary);
    if (!stream) throw_system_error("read " + file.string());
    std::ostringstream bytes;
    bytes << stream.rdbuf();
    return std::move(bytes).str();
}

void write_file(const fs::path& file, std::string_view bytes) {
    if (file.has_parent_path()) fs::create_directories(file.parent_path());
    const fs::path partial = fmt::format("{}.{:x}.partial", file.string(), secret_seed());
    std::ofstream stream(partial, std::ios::binary);
    stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    stream.close();
    if (!stream) {
        const int cause = errno;
        std::error_code ignored;
        fs::remove(partial, ignored);
        errno = cause;
        throw_system_error("write " + file.string());
    }
    fs::rename(partial, file);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
    fs::create_directories(parent);
    std::string pattern = parent / "XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw_system_error("create a folder in " + parent.string());
    path_ = pattern;
}

TemporaryFolder::TemporaryFolder(TemporaryFolder&& other) noexcept { path_.swap(other.path_); }

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    if (!path_.empty()) fs::remove_all(path_, ignored);
}

}  // namespace evokernel
