#pragma once

#include <string>

namespace evokernel_emu {

/// Stands for a source line: an address in the kernel's code, or a kept list of the calls that led to one.
using Site = const void*;

/// Where the kernel called into the emulator. The same calls give the same site.
Site call_site();

/// `site` with the calls that led to it, if it is the address of the call in hand.
Site with_callers(Site site);

/// A site as the verifier wants it: offsets in the candidate's library, the innermost first, between commas.
std::string offsets_of(Site site);

/// Numbers sites from 0 in the order in which they are asked for, and tells the verifier of each new one.
std::size_t number_of(Site site);

}  // namespace evokernel_emu
