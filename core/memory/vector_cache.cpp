#include "core/memory/vector_cache.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/hash.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

/// Endpoints repeat a vector only to within their rounding.
constexpr float kSameModel = 0.999F;

constexpr std::size_t kPerBlock = 1024;

constexpr auto kSchema = R"(
PRAGMA journal_mode = DELETE;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS embedders (id INTEGER PRIMARY KEY, name TEXT NOT NULL, fingerprint BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS vectors (
    embedder INTEGER NOT NULL, content TEXT NOT NULL, direction BLOB NOT NULL, PRIMARY KEY (embedder, content));
)";

float dot(std::string_view a, std::string_view b) {
    std::int32_t sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i)
        sum += static_cast<std::int8_t>(a[i]) * static_cast<std::int8_t>(b[i]);
    return static_cast<float>(sum);
}

std::string quantised(const Vector& vector) {
    float largest = 0;
    for (const float each : vector)
        largest = std::isfinite(each) ? std::max(largest, std::abs(each)) : INFINITY;
    if (largest == 0 || std::isinf(largest)) throw EnvironmentError("it gave a vector that has no direction");
    std::string bytes;
    for (const float each : vector) bytes += static_cast<char>(std::lround(each / largest * 127));
    return bytes;
}

}  // namespace

Direction::Direction(const Vector& vector) : Direction(quantised(vector)) {}

Direction::Direction(std::string_view bytes) : bytes_(bytes), length_(std::sqrt(dot(bytes, bytes))) {}

float Direction::cosine(const Direction& other) const {
    return size() == other.size() ? dot(bytes_, other.bytes_) / std::max(length_ * other.length_, 1.0F) : 0;
}

void Directions::set(std::size_t position, const Direction& direction) {
    if (size_ == 0) size_ = direction.size();
    if (position >= lengths_.size()) lengths_.resize(position + 1);
    while (position / kPerBlock >= blocks_.size()) blocks_.emplace_back(kPerBlock * size_, '\0');
    lengths_[position] = std::max(direction.length(), 1.0F);
    if (direction.size() == size_)
        direction.bytes().copy(&blocks_[position / kPerBlock][position % kPerBlock * size_], size_);
}

std::vector<float> Directions::cosines(const Direction& wanted,
                                       const std::vector<std::size_t>& positions) const {
    std::vector<float> cosines(positions.size());
    if (wanted.size() != size_) return cosines;
    const auto row = [&](std::size_t i) {
        return &blocks_[positions[i] / kPerBlock][positions[i] % kPerBlock * size_];
    };
    // Products of 16-bit numbers are summed in pairs by one instruction.
    std::vector<std::int16_t> wide(size_);
    std::ranges::transform(wanted.bytes(), wide.begin(),
                           [](char byte) { return static_cast<std::int8_t>(byte); });
    constexpr std::size_t kRowsAhead = 4;
    constexpr std::size_t kCacheLine = 64;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const char* ahead = row(std::min(i + kRowsAhead, positions.size() - 1));
        for (std::size_t k = 0; k < size_; k += kCacheLine) __builtin_prefetch(ahead + k);
        const char* bytes = row(i);
        std::int32_t sum = 0;
        for (std::size_t k = 0; k < size_; ++k)
            sum += wide[k] * std::int16_t{static_cast<std::int8_t>(bytes[k])};
        cosines[i] = static_cast<float>(sum) / (lengths_[positions[i]] * std::max(wanted.length(), 1.0F));
    }
    return cosines;
}

VectorCache::VectorCache(const std::string& name, const Direction& fingerprint) {
    const auto folder = paths::user_cache() / "vectors";
    for (int tries = 0; tries < 2 && !database_; ++tries) {
        std::error_code ignored;
        if (tries > 0) fs::remove_all(folder, ignored);
        fs::create_directories(folder, ignored);
        try {
            open(folder / "vectors.db", name, fingerprint);
        } catch (const EnvironmentError&) {
            database_.reset();
        }
    }
}

void VectorCache::open(const fs::path& file, const std::string& name, const Direction& fingerprint) {
    database_.emplace(file).execute_script(kSchema);
    const auto take_id = [&](const Database::Row& row) {
        if (embedder_ == 0 && Direction(row.text(1)).cosine(fingerprint) > kSameModel)
            embedder_ = static_cast<std::int64_t>(row.number(0));
    };
    database_->execute("SELECT id, fingerprint FROM embedders WHERE name = ? ORDER BY id", {name}, take_id);
    if (embedder_ != 0) return;
    database_->execute("INSERT INTO embedders (name, fingerprint) VALUES (?, ?) RETURNING id, fingerprint",
                       {name, Database::Bytes{fingerprint.bytes()}}, take_id);
}

std::optional<Direction> VectorCache::find(const std::string& text) const try {
    std::optional<Direction> found;
    if (!database_) return found;
    database_->execute("SELECT direction FROM vectors WHERE embedder = ? AND content = ?",
                       {embedder_, content_hash({text})},
                       [&](const Database::Row& row) { found.emplace(row.text(0)); });
    return found;
} catch (const EnvironmentError&) {
    return std::nullopt;
}

void VectorCache::keep(const std::vector<std::string>& texts, const std::vector<Direction>& directions) const
    try {
    if (!database_) return;
    database_->transaction([&] {
        for (std::size_t i = 0; i < texts.size(); ++i) {
            database_->execute("INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)",
                               {embedder_, content_hash({texts[i]}), Database::Bytes{directions[i].bytes()}});
        }
    });
} catch (const EnvironmentError&) {
    return;
}

}  // namespace evokernel
