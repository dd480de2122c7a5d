// A memory pack, as it is and with a sound checksum, without which little would be read.

#include "core/base/hash.h"
#include "core/memory/pack.h"
#include "tests/fuzz/fuzzer.h"

namespace evokernel {
namespace {

std::string sealed(std::string_view text) {
    std::string sum;
    for (const auto line : split(trim(text), '\n')) sum = content_hash({sum, trim(line)});
    return fmt::format("{}\n{{\"checksum\":\"{}\"}}\n", trim(text), sum);
}

std::optional<std::string> read_and_written(std::string_view text) {
    static const TemporaryFolder folder(fs::temp_directory_path());
    write_file(folder.path() / "pack", text);
    try {
        return Pack::read(folder.path() / "pack").text();
    } catch (const InputError&) {
        return std::nullopt;
    }
}

}  // namespace
}  // namespace evokernel

void fuzz(std::string_view input) {
    using namespace evokernel;
    read_and_written(input);
    if (const auto text = read_and_written(sealed(input)))
        require(read_and_written(*text) == text, "a pack reads back");
}
