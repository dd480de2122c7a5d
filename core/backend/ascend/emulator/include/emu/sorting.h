#pragma once

#include "emu/masks.h"

// Sorting and merging. Each gives records of 8 bytes, from the largest score down.
namespace AscendC {

constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    MrgSort4Info() = default;
    EMU_CALL MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stops_early, uint16_t list_bits,
                          uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(stops_early),
          validBit(list_bits),
          repeatTimes(static_cast<uint8_t>(repeats)) {}

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <class T>
struct MrgSortSrcList {
    MrgSortSrcList() = default;
    EMU_CALL MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second,
                            const LocalTensor<T>& third, const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth) {}

    LocalTensor<T> src1;
    LocalTensor<T> src2;
    LocalTensor<T> src3;
    LocalTensor<T> src4;
};

template <class T>
EMU_CALL void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
                     const int32_t repeatTime) {
    using namespace evokernel_emu;
    sort_runs("Sort32", floating_type<T>(), *at(dst), *at(src0), *at(src1), 32 * (repeatTime & 255), 32);
}

template <class T, bool isFullSort>
EMU_CALL void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& concat,
                   const LocalTensor<uint32_t>& index, LocalTensor<T>& /*tmp*/, const int32_t repeatTime) {
    using namespace evokernel_emu;
    const uint32_t count = 32 * (repeatTime & 255);
    sort_runs("Sort", floating_type<T>(), *at(dst), *at(concat), *at(index), count, isFullSort ? count : 32);
}

template <class T>
EMU_CALL void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
    using namespace evokernel_emu;
    const auto* lengths = params.elementLengths;
    merge_lists({floating_type<T>(),
                 *at(dst),
                 {*at(src.src1), *at(src.src2), *at(src.src3), *at(src.src4)},
                 {lengths[0], lengths[1], lengths[2], lengths[3]},
                 params.validBit,
                 params.ifExhaustedSuspension,
                 params.repeatTimes});
}

template <class T, bool isExhaustedSuspension = false>
EMU_CALL void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& sortList,
                      const uint16_t elementCountList[4], uint32_t sortedNum[4], uint16_t validBit,
                      const int32_t repeatTime) {
    MrgSort(
        dst, sortList,
        MrgSort4Info(elementCountList, isExhaustedSuspension, validBit, static_cast<uint16_t>(repeatTime)));
    for (int list = 0; isExhaustedSuspension && list < MRG_SORT_ELEMENT_LEN; ++list)
        sortedNum[list] = evokernel_emu::last_merged(list);
}

EMU_CALL void GetMrgSortResult(uint16_t& mrgSortList1, uint16_t& mrgSortList2, uint16_t& mrgSortList3,
                               uint16_t& mrgSortList4) {
    mrgSortList1 = static_cast<uint16_t>(evokernel_emu::last_merged(0));
    mrgSortList2 = static_cast<uint16_t>(evokernel_emu::last_merged(1));
    mrgSortList3 = static_cast<uint16_t>(evokernel_emu::last_merged(2));
    mrgSortList4 = static_cast<uint16_t>(evokernel_emu::last_merged(3));
}

/// Atlas A2 sorts scores as they lie.
template <class T>
EMU_CALL void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& /*tmp*/,
                     const int32_t /*repeatTime*/) {
    concat = src;
}

template <class T>
EMU_CALL void Extract(const LocalTensor<T>& dstValue, const LocalTensor<uint32_t>& dstIndex,
                      const LocalTensor<T>& sorted, const int32_t repeatTime) {
    using namespace evokernel_emu;
    split_records(floating_type<T>(), *at(dstValue), *at(dstIndex), *at(sorted), 32 * repeatTime);
}

template <class T>
EMU_CALL uint32_t GetSortLen(const uint32_t elemCount) {
    return elemCount * 8 / sizeof(T);
}

template <class T>
EMU_CALL uint32_t GetSortOffset(const uint32_t elemOffset) {
    return GetSortLen<T>(elemOffset);
}

// Older chips sort region proposals.
#define EMU_OF_PROPOSALS(NAME)                                                   \
    template <class T, class... Rest>                                            \
    EMU_CALL void NAME(const LocalTensor<T>& /*dst*/, const Rest&... /*rest*/) { \
        evokernel_emu::lack(#NAME ", which is for older chips");                 \
    }
EMU_OF_PROPOSALS(ProposalConcat)
EMU_OF_PROPOSALS(ProposalExtract)
EMU_OF_PROPOSALS(RpSort16)
EMU_OF_PROPOSALS(MrgSort4)
#undef EMU_OF_PROPOSALS

}  // namespace AscendC
