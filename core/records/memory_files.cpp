#include "core/records/memory_files.h"

#include "core/memory/documents.h"

namespace evokernel {

std::vector<StoredDocument> store_documents(Records& records, const std::vector<Document>& documents) {
    std::map<std::string, std::vector<std::string>> by_origin;
    for (const auto& item : records.memory().items()) {
        if (item.id.starts_with("doc/") && !is_edited_section(item))
            by_origin[item.origin].push_back(item.id);
    }
    std::vector<StoredDocument> results;
    MemoryChange outdated;
    for (const auto& [source, sections] : documents) {
        auto earlier = by_origin[sections.front().origin];
        const auto before = records.memory().items().size();
        const auto ids = records.add(sections);
        const auto added = records.memory().items().size() - before;
        const std::set<std::string> current(ids.begin(), ids.end());
        std::erase_if(earlier, [&](const auto& id) { return current.contains(id); });
        outdated.removed.insert(outdated.removed.end(), earlier.begin(), earlier.end());
        auto message =
            ids.size() == 1 ? ids.front() : fmt::format("{} sections, {} of them new", ids.size(), added);
        if (!earlier.empty()) message += fmt::format("; {} outdated and removed", earlier.size());
        results.push_back({source, added + earlier.size() > 0, message, ids});
    }
    records.store(std::move(outdated));
    return results;
}

ImportedPack import_pack(Records& records, const Pack& pack) {
    auto news = pack.news_for(records.memory(), records.workspace().value_log());
    const auto items = news.added.size();
    const auto updates = news.updates.size();
    records.store(std::move(news));
    return {
        items, updates,
        fmt::format("Imported {} of {} items and {} of {} value updates{}", items, pack.items.size(), updates,
                    pack.updates.size(), items < pack.items.size() ? "; the rest were here already" : "")};
}

void check_pack_file(const fs::path& file) {
    if (fs::exists(file) && !Pack::may_replace(file))
        throw InputError("{} exists and is not a pack as it was exported; name another file", file.string());
}

std::string write_pack(const Pack& pack, const fs::path& file) {
    write_file(fs::weakly_canonical(file), pack.text());
    return fmt::format("Wrote {} items and {} value updates to {}", pack.items.size(), pack.updates.size(),
                       file.string());
}

}  // namespace evokernel
