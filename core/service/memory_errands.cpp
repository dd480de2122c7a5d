#include "core/service/memory_errands.h"

#include "core/memory/documents.h"
#include "core/memory/user_files.h"
#include "core/records/memory_files.h"

namespace evokernel {

void run_errand(const commands::AddDocuments& add, Records& records, const EventSink& tell) {
    const auto files = UserFiles::find(add.paths, false);
    std::vector<Document> documents;
    std::vector<std::string> failures;
    for (const auto& file : files.documents) {
        try {
            documents.push_back({file, read_document(file, add.pattern)});
        } catch (const Error& error) {
            failures.emplace_back(error.what());
        }
    }
    for (const auto& [file, reason] : files.skipped)
        tell(events::Note{fmt::format("{} was skipped: {}", file.string(), reason)});
    if (documents.empty() && failures.empty())
        throw InputError("{}: there is no Markdown, text, HTML or source in it", join(add.paths, ", "));
    std::size_t sections = 0;
    for (const auto& stored : store_documents(records, documents)) {
        tell(events::Note{stored.source + ": " + stored.message});
        sections += stored.items.size();
    }
    const auto done = fmt::format("Memory has {} sections from {} document{}.", sections, documents.size(),
                                  documents.size() == 1 ? "" : "s");
    if (!failures.empty()) throw InputError("{} These could not be read:\n{}", done, join(failures, "\n"));
    tell(events::Note{done, true});
}

void run_errand(const commands::ImportPack& pack, Records& records, const EventSink& tell) {
    tell(events::Note{import_pack(records, Pack::read(pack.file)).message, true});
}

void run_errand(const commands::ExportPack& pack, const Records& records, const EventSink& tell) {
    check_pack_file(pack.file);
    const auto all = [](const MemoryItem&) { return true; };
    tell(events::Note{write_pack(Pack::of(records.memory(), records.workspace().value_log(), all), pack.file),
                      true});
}

}  // namespace evokernel
