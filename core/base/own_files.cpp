#include "core/base/own_files.h"

#include <fstream>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

/// An empty file that says that we wrote such content. It goes by content, so a report may be moved.
fs::path mark_of(const std::string& fingerprint) { return paths::user_data() / "written" / fingerprint; }

}  // namespace

std::string fingerprint_of(std::string_view bytes) { return content_hash({bytes}); }

bool may_replace(const fs::path& file, std::string_view bytes, std::string_view recorded) {
    if (!fs::is_regular_file(file)) return !fs::is_directory(file);
    const auto present = read_file(file);
    if (present.empty() || present == bytes) return true;
    const auto fingerprint = fingerprint_of(present);
    std::error_code unknown;
    return fingerprint == recorded || fs::exists(mark_of(fingerprint), unknown);
}

void check_replaceable(const fs::path& file, std::string_view bytes) {
    if (fs::is_directory(file)) throw InputError("{} is a folder; name a file", file.string());
    if (!may_replace(file, bytes))
        throw InputError(
            "{} exists, and EvoKernel did not write it, or it has been changed since. Nothing was written; "
            "name another file, or remove that one",
            file.string());
}

void write_own_file(const fs::path& file, std::string_view bytes) {
    check_replaceable(file, bytes);
    replace_file(file, bytes);
}

void replace_file(const fs::path& file, std::string_view bytes) {
    if (fs::is_other(file)) {
        std::ofstream stream(file, std::ios::binary);
        stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
        stream.close();
        if (!stream) throw_system_error("write " + file.string());
        return;
    }
    write_file(fs::is_symlink(file) ? fs::weakly_canonical(file) : file, bytes);
    // Without its mark the file counts as the user's, which loses nothing.
    const auto mark = mark_of(fingerprint_of(bytes));
    std::error_code unmarked;
    fs::create_directories(mark.parent_path(), unmarked);
    std::ofstream(mark).close();
}

}  // namespace evokernel
