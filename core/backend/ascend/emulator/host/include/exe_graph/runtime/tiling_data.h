#pragma once

#include <cstddef>
#include <cstring>

#include "graph/ge_error_codes.h"
#include "securec.h"

namespace gert {

class TilingData {
public:
    size_t GetCapacity() const { return evokernel_capacity; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(const size_t size) { size_ = size; }
    void* GetData() { return evokernel_data; }
    const void* GetData() const { return evokernel_data; }

    template <class T>
    ge::graphStatus Append(const T& data) {
        return Append(&data, 1);
    }
    template <class T>
    ge::graphStatus Append(const T* data, size_t append_num) {
        if (size_ + sizeof(T) * append_num > GetCapacity()) return ge::GRAPH_FAILED;
        std::memcpy(evokernel_data + size_, data, sizeof(T) * append_num);
        size_ += sizeof(T) * append_num;
        return ge::GRAPH_SUCCESS;
    }

    char* evokernel_data = nullptr;
    size_t evokernel_capacity = 0;

private:
    size_t size_ = 0;
};

}  // namespace gert
