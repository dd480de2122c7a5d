#pragma once

#include <unistd.h>

#include <cstddef>

// The runner loads one candidate and calls it on memory that the verifier shares. It never sees an answer.
//
//   evokernel-runner CANDIDATE DEVICE|- DEVICE_SETTINGS SIZES INPUTS [NAME BYTES]...
//
// SIZES is one argument: the values of the sizes that vary, with spaces between, or else 0.
// INPUTS is one too: their count, then for each output the input whose memory it shares, or -1.
// If it goes on with the word `prepare` and the places of the inputs to hide, then each call is of `prepare`,
// and the workspace is its `prepared`. To the process that calls `run`, that is just one more input.
//
// Lines on the channel:
//   runner:    ready WORKSPACE_BYTES
//   verifier:  call | time | warm | estimate | part PLACE | parts COUNT
//              resize SIZES BYTES..., after which it is ready again
//   runner:    done NANOSECONDS [LOST] | fault MESSAGE | cheat MESSAGE | broken MESSAGE
//
// `time` is a call that also tells the nanoseconds that it LOST to other work on the processors. `broken`
// means that the machine or a real device has let us down. `part` calls `run_part` once, on the memory as it
// stands. `parts` calls it for each in place of `run`, and their times come first, in lines like a device's.
//
// Before that answer, an emulated device sends its own lines, with a tab after each field. A SITE is offsets
// in the candidate's library, the innermost call first and with commas between, or 0. The last two end the
// process.
//   part MICROSECONDS | launch SITE MICROSECONDS | printed SITE CORE ENDS_LINE TEXT
//   share NAME SHARE | cycles SITE CYCLES | span PIPE START_US END_US SITE | diagnosis BOTTLENECK TEXT
//   figure NAME VALUE | warning RULE SITE OTHER_SITE TEXT | violation RULE SITE OTHER_SITE TEXT
//   lacking WHAT
//
// The order `inspect WORDS` has an emulator say more in later calls. Its line `site SITE` gives a site the
// next number from 0, and a PLACE is such a number. Calls into the emulator are numbered from 1.
//   inspect timeline      started START_US RUNNING_US END_US PLACE, for each launch
//                         spans CORE PIPE WAITS_FOR {START_US END_US BUSY_SHARE PLACE}...
//   inspect survey REGION BYTE
//                         visit LAUNCH CORE FIRST_CALL LAST_CALL | wrote CALL, for that byte,
//                         and then from BYTE of its core's memory, if it was plainly copied
//   inspect debug LINE... with the source line of each PLACE. It pauses before the first call, and says:
//                         call NUMBER NAME PLACE PREVIOUS_CALL PASS VISIT | pipe NAME MICROSECONDS
//                         space NAME START BYTES UNWRITTEN_BYTE | memory START HEX
//                         buffer SPACE START BYTES SITE
//                         queue FROM TO DEPTH SITE STATES | flag WHAT SITE, and then `paused`
// A paused one takes `go LAST_CALL call|line|break own|any [PLACE IS_WITHIN_LINE]...`, with the breakpoints.
namespace evokernel::runner {

constexpr int kChannel = 3;
/// Before a SITE at the end of a fault that has one.
constexpr auto kAtOffset = " @";
constexpr int kInputMemory = 4;  ///< opened read-only
constexpr int kOutputMemory = 5;
constexpr int kWorkspaceMemory = 6;

constexpr std::size_t kAlignment = 64;

/// Buffers lie one after another in their memory, each at the end of whole pages of its own. The runner puts
/// unmapped guards round the pages, and the verifier watches the slack within them.
struct Placement {
    std::size_t pages_offset = 0;
    std::size_t pages_bytes = 0;
    std::size_t lead = 0;  ///< the slack before the buffer
    std::size_t bytes = 0;

    std::size_t end() const { return pages_offset + pages_bytes; }
};

inline Placement place(std::size_t offset, std::size_t bytes) {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const auto aligned = (bytes + kAlignment - 1) / kAlignment * kAlignment;
    const auto pages_bytes = (aligned + kAlignment + page - 1) / page * page;
    return {offset, pages_bytes, pages_bytes - aligned, bytes};
}

}  // namespace evokernel::runner
