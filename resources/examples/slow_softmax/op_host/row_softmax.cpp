// A softmax of scaled scores over the last axis. It is model-written, and slow on purpose.
#include "register/op_def_registry.h"
#include "row_softmax_tiling.h"

namespace optiling {
constexpr int64_t kLongestRow = 8192;

static ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const int64_t columns = shape.GetDim(shape.GetDimNum() - 1);
    if (columns % 8 != 0 || columns > kLongestRow) return ge::GRAPH_FAILED;

    RowSoftmaxTiling tiling;
    tiling.set_rows(shape.GetShapeSize() / columns);
    tiling.set_columns(columns);
    tiling.set_scale(*context->GetAttrs()->GetFloat(0));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(8);
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
}

static ge::graphStatus SameShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

namespace ops {
class RowSoftmax : public OpDef {
public:
    explicit RowSoftmax(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Attr("scale").AttrType(OPTIONAL).Float(0.125f);
        this->SetInferShape(SameShape);
        this->AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};
OP_ADD(RowSoftmax);
}
