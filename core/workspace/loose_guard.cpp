#include <git2.h>
#include <git2/sys/odb_backend.h>
#include <zlib.h>

#include <array>
#include <fstream>
#include <memory>

#include "core/workspace/git_object.h"

namespace evokernel {
namespace {

constexpr int kBeforeTheOthers = 10;
constexpr std::size_t kBlock = 16384;

bool is_cut_short(const fs::path& file) {
    std::ifstream bytes(file, std::ios::binary);
    z_stream stream{};
    if (!bytes || inflateInit(&stream) != Z_OK) return false;
    std::array<char, kBlock> input{};
    std::array<Bytef, kBlock> output{};
    int status = Z_OK;
    while (status == Z_OK) {
        if (stream.avail_in == 0) {
            stream.avail_in = static_cast<uInt>(bytes.read(input.data(), input.size()).gcount());
            stream.next_in = reinterpret_cast<Bytef*>(input.data());
        }
        stream.next_out = output.data();
        stream.avail_out = output.size();
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return status != Z_STREAM_END;
}

/// A store that has no objects, and is asked first.
struct Guard : git_odb_backend {
    explicit Guard(fs::path folder) : git_odb_backend{}, objects(std::move(folder)) {
        version = GIT_ODB_BACKEND_VERSION;
        free = [](git_odb_backend* self) { delete static_cast<Guard*>(self); };
        read = [](void**, std::size_t*, git_object_t*, git_odb_backend* self, const git_oid* id) -> int {
            const std::string hash = git_oid_tostr_s(id);
            if (!is_cut_short(static_cast<Guard*>(self)->objects / hash.substr(0, 2) / hash.substr(2)))
                return GIT_ENOTFOUND;
            // The one name for this that is in the same header in libgit2 1.1 and 1.8.
            giterr_set_str(GIT_ERROR_ODB, ("the object " + hash + " cannot be read").c_str());
            return GIT_ERROR;
        };
    }

    fs::path objects;
};

}  // namespace

int guard_loose_objects(git_odb* database, const fs::path& objects) {
    auto guard = std::make_unique<Guard>(objects);
    const int status = git_odb_add_backend(database, guard.get(), kBeforeTheOthers);
    if (status == 0) std::ignore = guard.release();  // the database frees it
    return status;
}

}  // namespace evokernel
