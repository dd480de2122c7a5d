#include <cxxabi.h>

#include <sstream>

#include "core/verify/specimen.h"

namespace evokernel {
namespace {

std::string demangled(const std::string& name) {
    int status = 0;
    const std::unique_ptr<char, decltype(&std::free)> plain(
        abi::__cxa_demangle(name.substr(0, name.find('.')).c_str(), nullptr, nullptr, &status), std::free);
    return plain && name.starts_with("_Z") ? plain.get() + name.substr(std::min(name.find('.'), name.size()))
                                           : name;
}

bool is_jump_label(std::string_view label) {
    return label.size() > 2 && label.starts_with(".L") && label[2] >= '0' && label[2] <= '9';
}

}  // namespace

std::vector<AssemblyLine> assembly_of(const Toolchain& toolchain, const Problem& problem,
                                      const Source& source) {
    const auto& target = find_target(problem.target);
    if (!target.runs_on_processors())
        throw InputError("only a kernel for the processors has assembly to show");
    const auto folder = toolchain.compile(problem, source.text(), {"-fPIC", "-S", "-o", "kernel.s"});
    if (!folder) throw InputError("it does not compile: {}", abridge(folder.error(), 600));
    const auto text = read_file(folder->path() / "kernel.s");

    std::vector<AssemblyLine> listing;
    std::set<int> own_files;
    int line = 0;
    bool is_in_function = false;
    std::string name;
    for (const auto written : split(text, '\n')) {
        const auto row = trim(written);
        std::istringstream words{std::string(row)};
        std::string word;
        int file = 0;
        words >> word;
        if (word == ".file" && words >> file && row.ends_with(target.candidate_file() + '"')) {
            own_files.insert(file);
        } else if (int number = 0; word == ".loc" && words >> file >> number) {
            // What is inlined from a library's header stays with the last line of the kernel.
            if (own_files.contains(file)) line = number;
        } else if (word == ".cfi_startproc") {
            is_in_function = true;
            listing.push_back({demangled(name) + ":", line});
        } else if (word == ".cfi_endproc") {
            is_in_function = false;
        } else if (row.ends_with(':') && !row.starts_with('.')) {
            name = row.substr(0, row.size() - 1);
        } else if (is_in_function && is_jump_label(row)) {
            listing.push_back({std::string(row), line});
        } else if (is_in_function && !row.empty() && !row.starts_with('.') && !row.starts_with('#')) {
            listing.push_back({fmt::format("    {:<14} {}", word, trim(row.substr(word.size()))), line});
        }
    }
    return listing;
}

}  // namespace evokernel
