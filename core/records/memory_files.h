#pragma once

#include "core/memory/pack.h"
#include "core/records/records.h"

// Documents and packs on their way into a workspace, or out of it.
namespace evokernel {

struct Document {
    std::string source;
    std::vector<MemoryItem> sections;
};

struct StoredDocument {
    std::string source;
    bool is_new = false;
    std::string message;
    std::vector<std::string> items;
};

/// Each takes the place of what was read from the same file before. No earlier Moment or pointer holds.
std::vector<StoredDocument> store_documents(Records& records, const std::vector<Document>& documents);

struct ImportedPack {
    std::size_t items = 0;
    std::size_t updates = 0;
    std::string message;
};

ImportedPack import_pack(Records& records, const Pack& pack);

/// Throws InputError unless a pack may be written there with nobody's work lost.
void check_pack_file(const fs::path& file);

/// Gives the result in words.
std::string write_pack(const Pack& pack, const fs::path& file);

}  // namespace evokernel
