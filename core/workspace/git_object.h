#pragma once

#include <git2/oid.h>

#include <string>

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

}  // namespace evokernel
