#include "core/backend/ascend/emulator/checks/cache_lines.h"

#include "core/backend/ascend/emulator/core.h"
#include "core/backend/ascend/emulator/global_memory.h"

namespace evokernel_emu {
namespace {

constexpr std::size_t kMostLines = 1 << 18;

}  // namespace

void CacheLines::write_back(const DataCache::Line& line, double time) {
    if (line.written == ~std::uint64_t{0}) return;
    const Stay mine{core().id(), line.written, line.since, time, line.writer};
    const auto found = last_stays_.find(line.number);
    if (found == last_stays_.end()) {
        if (last_stays_.size() < kMostLines) last_stays_.emplace(line.number, mine);
        return;
    }
    const Stay other = std::exchange(found->second, mine);
    // Cores that write the same bytes may be writing the same values.
    if (other.core == mine.core || (other.written & ~mine.written) == 0 ||
        (mine.written & ~other.written) == 0 || other.since >= mine.until || mine.since >= other.until)
        return;

    const auto offset =
        line.number * DataCache::kLineBytes - reinterpret_cast<std::uintptr_t>(line.tensor->begin);
    fault({"cache-line",
           text_of("SetValue writes part of the 64-byte line at byte ", offset, " of ", line.tensor->name,
                   ", and SetValue at ", kOtherLine, ", in ", other.core.name(),
                   ", another part. Each core's cache writes the whole line back, so one's values are lost"),
           "Give each core whole lines, or write through DataCopyPad", line.writer, other.writer});
}

}  // namespace evokernel_emu
