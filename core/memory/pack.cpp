#include "core/memory/pack.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <fstream>
#include <set>

#include "core/base/encoding.h"
#include "core/base/hash.h"
#include "core/domain/json.h"
#include "core/memory/seed_memory.h"

namespace evokernel {
namespace {

constexpr std::string_view kFormatName = "evokernel-pack";
constexpr double kLargestReward = 100;  // the widest `reward_clip`
constexpr std::int64_t kMostBytes = 512 << 20;
constexpr std::int64_t kLongestLine = 16 << 20;
constexpr std::size_t kMostLines = 4'000'000;

/// Leaves the file's layout out of the sum, so that a pack survives a change of line ends.
std::string checksum(const std::vector<std::string_view>& lines) {
    std::string sum;
    for (const auto line : lines) sum = content_hash({sum, trim(line)});
    return sum;
}

Json parse(std::string_view line) { return parse_input(std::ssize(line) > kLongestLine ? "" : line); }

/// The lines between the header and the checksum.
std::vector<std::string_view> checked_lines(std::string_view text) {
    if (static_cast<std::size_t>(std::ranges::count(text, '\n')) > kMostLines)
        throw InputError("a pack may have {} lines, and this has more", kMostLines);
    auto lines = split(trim(text), '\n');
    const auto header = parse(lines.empty() ? "" : lines.front());
    if (!header.contains("format") || header["format"] != kFormatName)
        throw InputError("this is not a memory pack");
    if (!header.contains("version") || !header["version"].is_number_unsigned() || header["version"] == 0)
        throw InputError("the pack is damaged: it has no version");
    if (header["version"] > Pack::kVersion) {
        throw InputError("this pack is version {}, from a newer EvoKernel; this one reads up to version {}",
                         dump(header["version"]), Pack::kVersion);
    }
    const auto trailer = parse(lines.back());
    if (lines.size() < 2 || !trailer.contains("checksum"))
        throw InputError("the pack is cut short: it does not end with its checksum");
    lines.pop_back();
    if (trailer["checksum"] != checksum(lines))
        throw InputError("the pack is damaged: its checksum does not match");
    lines.erase(lines.begin());
    return lines;
}

void read_line(const Json& line, Pack& pack, std::set<std::string>& ids) {
    if (line.contains("item")) {
        const auto& id = pack.items.emplace_back(decode<MemoryItem>(line["item"])).id;
        if (id.empty() || !ids.insert(id).second) throw InputError("an item needs a name of its own");
        return;
    }
    const auto& update =
        pack.updates.emplace_back(LoggedUpdate{line.at("commit"), decode<ValueUpdate>(line.at("update"))})
            .update;
    if (update.rate < 0 || update.rate > 1 || std::abs(update.reward) > kLargestReward)
        throw InputError("an update's rate or reward is out of range");
    if (!update.evidence) return;
    if (std::abs(update.evidence->noise) > kLargestReward)
        throw InputError("an update's noise is out of range");
    for (const auto& [name, amount] : update.evidence->effects) {
        if (std::abs(amount) > kLargestReward) throw InputError("an update's effect is out of range");
    }
}

std::string fingerprint(const MemoryItem& item) {
    return content_hash({name_of(item.kind), item.title, item.text, item.code, item.origin}).substr(0, 8);
}

/// Every workspace numbers its traces from 1, so another's get their fingerprint after the name. An item that
/// comes home gets its own name back. Notes, documents and distilled recipes are named by their content
/// already.
std::string local_name(const MemoryItem& item, const Memory& memory) {
    auto plain = item.id.substr(0, item.id.find('@'));
    const auto* namesake = memory.find(plain);
    if (item.is_distilled()) return plain;
    if (plain.starts_with("note/") || plain.starts_with("doc/")) {
        if (namesake == nullptr || namesake->text == item.text) return plain;
    }
    return namesake != nullptr && fingerprint(*namesake) == fingerprint(item)
               ? plain
               : plain + "@" + fingerprint(item);
}

Steering unpinned(Steering state) { return state == Steering::Pinned ? Steering::Free : state; }

std::string key_of(const LoggedUpdate& line) { return content_hash({line.commit, line.update.identity()}); }

}  // namespace

Pack Pack::of(const Memory& memory, std::vector<LoggedUpdate> log,
              const std::function<bool(const MemoryItem&)>& is_wanted) {
    const auto is_shared = [&](const MemoryItem* item) { return item != nullptr && is_wanted(*item); };
    Pack pack{.updates = std::move(log)};
    for (const auto& item : memory.items()) {
        if (is_shared(&item) && !item.is_seed()) pack.items.push_back(*memory.find(item.id));
    }
    // Start points are no items: their values mean something only beside their own attempts.
    std::erase_if(pack.updates,
                  [&](const LoggedUpdate& line) { return !is_shared(memory.find(line.update.item)); });
    return pack;
}

std::string Pack::text() const {
    std::vector<std::string> lines{dump({{"format", kFormatName}, {"version", kVersion}})};
    for (const auto& item : items) lines.push_back(dump({{"item", encode(item)}}));
    for (const auto& [commit, update] : updates)
        lines.push_back(dump({{"commit", commit}, {"update", encode(update)}}));
    lines.push_back(dump({{"checksum", checksum({lines.begin(), lines.end()})}}));
    auto text = join(lines, "\n") + "\n";
    if (std::ssize(text) > kMostBytes || lines.size() > kMostLines) {
        throw InputError(
            "a pack may have {} lines and {}; leave some of this one out with --target or --without",
            kMostLines, format_bytes(kMostBytes));
    }
    return text;
}

bool Pack::may_replace(const fs::path& file) {
    if (!fs::is_regular_file(file)) return false;
    std::string start(64, '\0');
    std::ifstream(file).read(start.data(), std::ssize(start));
    if (!contains(start, fmt::format(R"({{"format":"{}")", kFormatName))) return fs::is_empty(file);
    try {
        read(file);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

Pack Pack::read(const fs::path& file) {
    if (!fs::is_regular_file(file)) throw InputError("{}: there is no such file", file.string());
    const auto text = decode_text(read_at_most(file, kMostBytes));
    if (!text)
        throw InputError("{}: this is not a memory pack, or it is damaged: {}. Nothing was imported",
                         file.string(), text.error());
    auto place = file.string();
    try {
        Pack pack;
        std::set<std::string> ids;
        int number = 1;
        for (const auto line : checked_lines(*text)) {
            place = fmt::format("{}:{}", file.string(), ++number);
            if (std::ssize(line) > kLongestLine || is_too_deep(line)) {
                throw InputError("a line may be {} long, and nested {} deep", format_bytes(kLongestLine),
                                 kDeepestJson);
            }
            read_line(Json::parse(line), pack, ids);
        }
        return pack;
    } catch (const InputError& error) {
        throw InputError("{}: {}. Nothing was imported", place, error.what());
    } catch (const Json::exception& error) {
        throw InputError("{}: the pack is damaged: {}. Nothing was imported", place, error.what());
    }
}

std::vector<MemoryItem> Pack::read_items(const fs::path& file) try {
    std::vector<MemoryItem> items;
    std::ifstream stream(file);
    std::string line;
    for (std::getline(stream, line); std::getline(stream, line) && line.starts_with(R"({"item":)");)
        items.push_back(decode<MemoryItem>(parse(line).at("item")));
    return items;
} catch (const Json::exception& error) {
    throw InputError("{}: the pack is damaged: {}", file.string(), error.what());
}

MemoryChange Pack::news_for(const Memory& memory, const std::vector<LoggedUpdate>& log) const {
    MemoryChange change;
    std::map<std::string, std::string> names;
    std::set<std::string> taken;
    for (auto item : items) {
        auto& name = names[item.id];
        item.id = name = local_name(item, memory);
        // A ban is a warning worth keeping. What every prompt must hold is for this user to say.
        const auto exceptions = item.exceptions;
        item.steer({unpinned(item.steering)});
        for (const auto& [state, reach] : exceptions) item.steer({unpinned(state), reach});
        item.in_bundle = false;
        if (const auto* known = memory.find(name); known == nullptr) {
            if (taken.insert(name).second) change.added.push_back(std::move(item));
        } else if (widens(item, *known)) {
            change.merged.push_back({name, std::move(item)});
        }
    }
    std::set<std::string> applied;
    for (const auto& line : log) applied.insert(key_of(line));
    for (auto line : updates) {
        auto& item = line.update.item;
        if (names.contains(item))
            item = names[item];
        else if (memory.find(item) == nullptr)
            continue;  // a seed of another release
        if (applied.insert(key_of(line)).second) change.updates.push_back(std::move(line));
    }
    return change;
}

}  // namespace evokernel
