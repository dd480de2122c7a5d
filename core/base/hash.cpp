#include "core/base/hash.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

namespace evokernel {

std::string content_hash(std::initializer_list<std::string_view> parts) {
    std::string framed;
    for (const auto part : parts) framed += fmt::format("{}:{}", part.size(), part);
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    SHA256(reinterpret_cast<const unsigned char*>(framed.data()), framed.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + 16, ""));
}

}  // namespace evokernel
