#pragma once

#include <git2.h>

#include <string>

#include "core/base/files.h"

namespace evokernel {

/// Owns a libgit2 object, and is passed as the out-parameter that creates it.
template <class Object, void (*Free)(Object*)>
struct Owned {
    Owned() = default;
    Owned(const Owned&) = delete;
    ~Owned() { Free(pointer); }
    Object* pointer = nullptr;
};

/// What is no hash gives an id that no object has.
inline git_oid id_of(const std::string& hash) {
    git_oid id{};
    return hash.size() == GIT_OID_HEXSZ && git_oid_fromstr(&id, hash.c_str()) == 0 ? id : git_oid{};
}

/// libgit2 1.5 never returns from reading a loose object whose file is cut short. This has `database` fail
/// such a read instead. Gives libgit2's status.
int guard_loose_objects(git_odb* database, const fs::path& objects);

}  // namespace evokernel
