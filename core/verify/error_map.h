#pragma once

#include "core/domain/tensor.h"
#include "core/domain/verdict.h"

namespace evokernel {

/// Gathers an output's wrong elements into a Mismatch, in bounded space however many there are.
class ErrorMap {
public:
    struct Element {
        std::int64_t position = 0;  ///< in memory
        double expected = 0;
        double actual = 0;
        bool is_unwritten = false;
    };

    explicit ErrorMap(const TensorSpec& tensor);

    void add(const Element& element);
    Mismatch result() const;

private:
    /// One axis of the output, cut into nearly equal bands.
    struct Bands {
        std::int64_t extent = 1;
        std::int64_t count = 1;

        std::int64_t of(std::int64_t index) const { return index * count / extent; }
        std::int64_t start(std::int64_t band) const { return (band * extent + count - 1) / count; }
        std::int64_t width(std::int64_t band) const { return start(band + 1) - start(band); }
    };

    struct Cell {
        std::int64_t wrong = 0;
        std::int64_t unwritten = 0;
        std::int64_t not_finite = 0;
    };

    char symbol_at(std::int64_t row, std::int64_t column) const;
    WrongElement describe(const Element& element) const;

    const TensorSpec& tensor_;
    Bands columns_;
    Bands rows_;
    std::vector<Cell> cells_;
    std::vector<Element> first_;
    std::vector<Element> worst_;
};

}  // namespace evokernel
