#pragma once

#include <optional>

#include "core/memory/embedder.h"
#include "core/workspace/database.h"

namespace evokernel {

/// A vector's direction, in a byte for each dimension. It is a quarter of the size, and ranks all but the
/// same.
class Direction {
public:
    /// Throws EnvironmentError unless `vector` has a finite length above zero.
    explicit Direction(const Vector& vector);
    explicit Direction(std::string_view bytes);

    float cosine(const Direction& other) const;
    std::size_t size() const { return bytes_.size(); }
    std::string_view bytes() const { return bytes_; }
    float length() const { return length_; }

private:
    std::string bytes_;
    float length_;
};

/// Many directions of one size, side by side, since a search reads them all.
class Directions {
public:
    bool has(std::size_t position) const { return position < lengths_.size() && lengths_[position] != 0; }

    /// One of another size than the first is like no other.
    void set(std::size_t position, const Direction& direction);

    /// The cosine of `wanted` with the direction at each of `positions`, which must all be set.
    std::vector<float> cosines(const Direction& wanted, const std::vector<std::size_t>& positions) const;

private:
    std::size_t size_ = 0;
    std::vector<std::string> blocks_;  ///< so that growing never copies them all
    std::vector<float> lengths_;
};

/// One embedder's vectors by their text, kept in the user's cache folder for all workspaces. It is only a
/// cache, so a fault in it is never an error.
class VectorCache {
public:
    /// A folder, a hub's name or an endpoint can come to mean another model. So an embedder is known by its
    /// name together with its vector for a fixed sentence.
    VectorCache(const std::string& name, const Direction& fingerprint);

    std::optional<Direction> find(const std::string& text) const;
    void keep(const std::vector<std::string>& texts, const std::vector<Direction>& directions) const;

private:
    void open(const fs::path& file, const std::string& name, const Direction& fingerprint);

    std::optional<Database> database_;
    std::int64_t embedder_ = 0;
};

}  // namespace evokernel
