#include "core/verify/comparison.h"

#include <gmock/gmock.h>

#include <cmath>

namespace evokernel {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

template <class T>
Bytes bytes(const std::vector<T>& values) {
    return std::as_bytes(std::span(values));
}

std::string mismatch(const std::vector<float>& actual, const std::vector<float>& expected, Shape shape = {}) {
    const TensorSpec tensor{"y", DType::Float32,
                            shape.empty() ? Shape{std::ssize(actual)} : std::move(shape)};
    return find_mismatch(tensor, bytes(actual),
                         {.value = bytes(expected), .relative = 1e-3, .absolute = 1e-2}, std::byte{0xFF})
        .value_or(WrongOutput{})
        .text;
}

TEST(Comparison, ReportsTheCountTheErrorsAndTheBox) {
    EXPECT_THAT(
        mismatch({1, 2, 3, 4, 5.5, 3}, {1, 2, 3, 4, 5, 6}, {2, 3}),
        AllOf(HasSubstr("2 wrong of 6 elements (33.3%)"), HasSubstr("within [1:2, 1:3]"),
              HasSubstr("3 absolute and 0.5 relative"), HasSubstr("At [1, 1] it gave 5.5, and 5 is right")));
}

TEST(Comparison, AllowsTheSumOfBothTolerances) {
    EXPECT_EQ(mismatch({100.1F, 0.009F}, {100, 0}), "");
    EXPECT_NE(mismatch({100.12F}, {100}), "");
}

TEST(Comparison, SpecialValuesMustMatchExactly) {
    const std::vector<float> values{1, NAN, INFINITY, -INFINITY};
    for (std::size_t got = 0; got < values.size(); ++got) {
        for (std::size_t right = 0; right < values.size(); ++right) {
            EXPECT_EQ(mismatch({values[got]}, {values[right]}).empty(), got == right)
                << got << " for " << right;
        }
    }
}

TEST(Comparison, TiedPositionsMayComeInAnyOrderButNotTwice) {
    const std::vector<std::int64_t> due{4, 0, 3};
    const std::vector<std::int32_t> groups{1, 2, 1, 1, 0};
    const auto passes = [&](const std::vector<std::int64_t>& positions) {
        return !find_mismatch({"y", DType::Int64, {1, 3}}, bytes(positions),
                              {.value = bytes(due), .tie_groups = bytes(groups), .rows = 1}, {});
    };
    EXPECT_TRUE(passes({4, 3, 0}));
    EXPECT_TRUE(passes({4, 2, 3}));
    EXPECT_FALSE(passes({4, 3, 3}));
    EXPECT_FALSE(passes({4, 0, 1}));
    EXPECT_FALSE(passes({0, 4, 3}));
    EXPECT_FALSE(passes({4, 0, 5}));
}

TEST(Comparison, ReadsHalfPrecision) {
    const std::vector<std::uint16_t> actual{0x3C00, 0xC100, 0x0001, 0xFC00};
    const std::vector<float> expected{1, -2.5, 0x1p-24F, -INFINITY};
    EXPECT_EQ(find_mismatch({"y", DType::Float16, {4}}, bytes(actual), {bytes(expected)}, {}), std::nullopt);
}

}  // namespace
}  // namespace evokernel
