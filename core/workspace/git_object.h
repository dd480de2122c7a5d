#pragma once

namespace evokernel {

/// Owns a libgit2 object, and is passed as the out-parameter that creates it.
template <class Object, void (*Free)(Object*)>
struct Owned {
    Owned() = default;
    Owned(const Owned&) = delete;
    ~Owned() { Free(pointer); }
    Object* pointer = nullptr;
};

}  // namespace evokernel
