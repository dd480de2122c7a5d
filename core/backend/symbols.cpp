#include "core/backend/symbols.h"

#include <cxxabi.h>
#include <elf.h>

#include <cstring>
#include <memory>

#include "core/backend/source_rules.h"
#include "core/backend/tokens.h"

namespace evokernel {
namespace {

template <class Record>
Record read_record(const std::string& file, std::size_t table, std::size_t index) {
    const auto offset = table + index * sizeof(Record);
    if (offset + sizeof(Record) > file.size()) throw EnvironmentError("the compiler wrote a damaged library");
    Record record;
    std::memcpy(&record, file.data() + offset, sizeof record);
    return record;
}

std::string demangled(const std::string& name) {
    if (!name.starts_with("_Z")) return name;
    const std::unique_ptr<char, void (*)(void*)> text(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
    return text ? text.get() : name;
}

/// Without its arguments.
std::string scoped_name(const std::string& symbol) {
    const auto name = demangled(symbol);
    return name.substr(0, name.find_first_of("(<"));
}

}  // namespace

void Symbols::keep_imports_named_in(const std::string& source) {
    const auto tokens = tokenise(source);
    const auto is_written = [&](std::string_view word) {
        return word.empty() || std::ranges::count(tokens, word, &Token::text) > 0;
    };
    std::erase_if(imported, [&](const auto& symbol) {
        return !is_written(symbol) && !std::ranges::all_of(split(scoped_name(symbol), ':'), is_written);
    });
}

Symbols Symbols::of(const fs::path& library) {
    const auto file = read_file(library);
    const auto header = read_record<Elf64_Ehdr>(file, 0, 0);
    Symbols symbols;
    for (std::size_t i = 0; i < header.e_shnum; ++i) {
        const auto section = read_record<Elf64_Shdr>(file, header.e_shoff, i);
        if (section.sh_type != (header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM)) continue;
        const auto names = read_record<Elf64_Shdr>(file, header.e_shoff, section.sh_link);
        for (std::size_t entry = 1; entry < section.sh_size / sizeof(Elf64_Sym); ++entry) {
            const auto symbol = read_record<Elf64_Sym>(file, section.sh_offset, entry);
            (symbol.st_shndx == SHN_UNDEF ? symbols.imported : symbols.exported)
                .emplace_back(&file.at(names.sh_offset + symbol.st_name));
        }
    }
    return symbols;
}

std::optional<std::string> forbidden_import(const Target& target, const Symbols& symbols,
                                            const ProjectFiles& sources) {
    const auto found = std::ranges::find_if(
        symbols.imported, [&](const auto& name) { return !matches_any(target.symbols, name); });
    if (found == symbols.imported.end()) return std::nullopt;

    const auto name = demangled(*found);
    auto word = scoped_name(*found);
    word = word.substr(word.find_last_of(": ") + 1);
    auto place = target.candidate_file();
    for (const auto& [path, text] : sources) {
        for (const auto& token : tokenise(text)) {
            if (token.text == word) place = fmt::format("{}:{}", path, token.line);
        }
    }
    return fmt::format(
        "{}: `{}` is not defined here, and is not among the functions that a kernel may import. A kernel "
        "calls no tensor or BLAS library and makes no system calls: write the computation out",
        place, name);
}

}  // namespace evokernel
