#include <nlohmann/json.hpp>

#include <map>
#include <memory>

#include "core/backend/ascend/emulator/host/registry.h"
#include "register/tilingdata_base.h"

namespace evokernel_host {
namespace {

using optiling::TilingDef;

std::map<std::string, TilingDef* (*)()>& tilings() {
    static std::map<std::string, TilingDef* (*)()> makers;
    return makers;
}

void pad(std::string& bytes, std::size_t alignment) {
    bytes.resize((bytes.size() + alignment - 1) / alignment * alignment);
}

}  // namespace

struct TilingLayout {
    static const char* place_of(const TilingDef& owner, const TilingField& field) {
        return reinterpret_cast<const char*>(&owner) + field.place;
    }
    static const TilingDef& nested(const TilingDef& owner, const TilingField& field) {
        return *reinterpret_cast<const TilingDef*>(place_of(owner, field));
    }

    static std::size_t alignment_of(const TilingDef& tiling) {
        std::size_t most = 1;
        for (const auto& field : tiling.evokernel_fields_)
            most = std::max(most, field.kind == 's' ? alignment_of(nested(tiling, field)) : field.bytes);
        return most;
    }

    static std::string bytes_of(const TilingDef& tiling) {
        std::string bytes;
        for (const auto& field : tiling.evokernel_fields_) {
            if (field.kind == 's') {
                pad(bytes, alignment_of(nested(tiling, field)));
                bytes += bytes_of(nested(tiling, field));
            } else {
                pad(bytes, field.bytes);
                bytes.append(place_of(tiling, field), field.bytes * std::max<std::size_t>(field.count, 1));
            }
        }
        bytes.resize(std::max<std::size_t>(bytes.size(), 1));
        pad(bytes, alignment_of(tiling));
        return bytes;
    }

    static nlohmann::json describe(const TilingDef& tiling) {
        auto fields = nlohmann::json::array();
        for (const auto& field : tiling.evokernel_fields_) {
            fields.push_back({{"name", field.name},
                              {"kind", std::string(1, field.kind)},
                              {"bytes", field.bytes},
                              {"count", field.count}});
            if (field.kind == 's') fields.back()["structure"] = describe(nested(tiling, field));
        }
        return {{"name", tiling.evokernel_name_}, {"file", tiling.evokernel_file_}, {"fields", fields}};
    }
};

bool register_tiling(const char* name, TilingDef* (*make)()) { return tilings().emplace(name, make).second; }

nlohmann::json describe_tilings() {
    auto all = nlohmann::json::object();
    for (const auto& [name, make] : tilings())
        all[name] = TilingLayout::describe(*std::unique_ptr<TilingDef>(make()));
    return all;
}

}  // namespace evokernel_host

namespace optiling {

using evokernel_host::TilingLayout;

TilingDef::TilingDef(const char* name, const char* file) : evokernel_name_(name), evokernel_file_(file) {}
TilingDef::TilingDef(const TilingDef& other) = default;
TilingDef& TilingDef::operator=(const TilingDef& other) = default;
TilingDef::~TilingDef() = default;

size_t TilingDef::GetDataSize() const {
    constexpr size_t kWord = 8;
    return (TilingLayout::bytes_of(*this).size() + kWord - 1) / kWord * kWord;
}

void TilingDef::SaveToBuffer(void* pdata, size_t capacity) {
    const auto bytes = TilingLayout::bytes_of(*this);
    if (bytes.size() <= capacity) bytes.copy(static_cast<char*>(pdata), bytes.size());
}

void TilingDef::evokernel_finish() {
    if (evokernel_mirror_ != nullptr) SaveToBuffer(evokernel_mirror_, GetDataSize());
}

bool TilingDef::evokernel_declare(const char* name, char kind, size_t bytes, size_t count,
                                  const void* place) {
    evokernel_fields_.push_back(
        {name, kind, bytes, count, static_cast<const char*>(place) - reinterpret_cast<const char*>(this)});
    return true;
}

}  // namespace optiling
