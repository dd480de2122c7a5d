#pragma once

#include "exe_graph/runtime/storage_shape.h"
#include "graph/types.h"

namespace gert {

using TensorAddress = void*;
enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };
enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

struct TensorPlacementUtils {
    static bool IsOnHost(TensorPlacement placement) {
        return placement == kOnHost || placement == kFollowing;
    }
    static bool IsOnDevice(TensorPlacement placement) {
        return placement == kOnDeviceHbm || placement == kOnDeviceP2p;
    }
};

struct StorageFormat {
public:
    ge::Format GetOriginFormat() const { return evokernel_format; }
    ge::Format GetStorageFormat() const { return evokernel_format; }

    ge::Format evokernel_format = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
public:
    ge::DataType GetDataType() const { return evokernel_type; }
    const StorageFormat& GetFormat() const { return evokernel_format; }
    ge::Format GetStorageFormat() const { return evokernel_format.GetStorageFormat(); }
    ge::Format GetOriginFormat() const { return evokernel_format.GetOriginFormat(); }

    ge::DataType evokernel_type = ge::DT_UNDEFINED;
    StorageFormat evokernel_format;
};

class Tensor {
public:
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return static_cast<size_t>(ge::GetSizeInBytes(GetShapeSize(), GetDataType())); }
    const StorageShape& GetShape() const { return evokernel_shape; }
    StorageShape& GetShape() { return evokernel_shape; }
    const Shape& GetStorageShape() const { return evokernel_shape.GetStorageShape(); }
    const Shape& GetOriginShape() const { return evokernel_shape.GetOriginShape(); }
    Shape& MutableStorageShape() { return evokernel_shape.MutableStorageShape(); }
    Shape& MutableOriginShape() { return evokernel_shape.MutableOriginShape(); }
    ge::DataType GetDataType() const { return evokernel_description.GetDataType(); }
    const StorageFormat& GetFormat() const { return evokernel_description.GetFormat(); }
    ge::Format GetStorageFormat() const { return evokernel_description.GetStorageFormat(); }
    ge::Format GetOriginFormat() const { return evokernel_description.GetOriginFormat(); }
    TensorPlacement GetPlacement() const { return evokernel_placement; }

    /// Unless the input is declared with ValueDepend, this is an address on the device, and cannot be read.
    const void* GetAddr() const { return evokernel_data; }
    template <class T>
    const T* GetData() const {
        return static_cast<const T*>(GetAddr());
    }

    StorageShape evokernel_shape;
    CompileTimeTensorDesc evokernel_description;
    TensorPlacement evokernel_placement = kOnDeviceHbm;
    const void* evokernel_data = nullptr;
};

}  // namespace gert
