#include <QDockWidget>

#include "tests/support/lab.h"
#include "tests/window/window_fixture.h"

namespace evokernel::ui {
namespace {

/// Two cores take four tiles each. The second core's third tile is wrong.
constexpr auto kOneWrongTile = R"(#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ __aicore__ void twice(GM_ADDR from, GM_ADDR to) {
    GlobalTensor<float> x, y;
    x.SetGlobalBuffer((__gm__ float*)from);
    y.SetGlobalBuffer((__gm__ float*)to);
    TPipe pipe;
    TQue<TPosition::VECIN, 1> inbound;
    TQue<TPosition::VECOUT, 1> outbound;
    pipe.InitBuffer(inbound, 1, 256);
    pipe.InitBuffer(outbound, 1, 256);
    for (int tile = 4 * GetBlockIdx(); tile < 4 * GetBlockIdx() + 4; ++tile) {
        LocalTensor<float> a = inbound.AllocTensor<float>();
        DataCopy(a, x[64 * tile], 64);
        inbound.EnQue(a); a = inbound.DeQue<float>();
        LocalTensor<float> b = outbound.AllocTensor<float>();
        Muls(b, a, tile == 6 ? 3.0f : 2.0f, 64);
        if (tile == 5) printf("tile %d\n", tile);
        inbound.FreeTensor(a);
        outbound.EnQue(b); b = outbound.DeQue<float>();
        DataCopy(y[64 * tile], b, 64);
        outbound.FreeTensor(b);
    }
}
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void* stream) {
    twice<<<2, nullptr, stream>>>((GM_ADDR)in[0], (GM_ADDR)out[0]);
}
)";

class Debugged : public Window {
protected:
    void begin(const std::string& target) {
        open();
        add_task("twice", testing::task_text("x: 2 * x", "torch.randn(8, 64)"), {.target = target});
        trigger("layout_debug");
        trigger("skeleton");
    }

    const DebugState& paused() const {
        if (session().debugging.state() == nullptr)
            throw std::runtime_error("nothing is paused: " + text_of("log"));
        return *session().debugging.state();
    }

    std::string cell(const QString& table, int row, int column) const {
        return child<QAbstractItemView>(table).model()->index(row, column).data().toString().toStdString();
    }
};

TEST_F(Debugged, AWrongElementLeadsToItsCorePassAndLine) {
    begin("ascend-emu");
    try_edit();
    EXPECT_EQ(session().work.shown()->verdict.compile.status, GateStatus::Passed) << "the skeleton builds";
    write(kOneWrongTile);
    try_edit();
    EXPECT_TRUE(stored().attempts().empty());
    EXPECT_THAT(text_of("verdict"), HasSubstr("It is on no record"));
    show("output");
    EXPECT_EQ(cell("output", 0, 0) + " " + cell("output", 0, 2), "18 tile 5");
    emit child<QTableView>("output").clicked(child<QTableView>("output").model()->index(0, 0));
    EXPECT_EQ(editor().view().cursor_line(), 17);

    show("tensors");
    wait_for_text("tensors_heading", "64 of 512 elements are wrong");
    EXPECT_THAT(text_of("tensors_detail"), HasSubstr("[6, 0] is"));
    EXPECT_NEAR(std::stod(cell("tensor_actual", 6, 0)) / std::stod(cell("tensor_expected", 6, 0)), 1.5, 1e-3);
    QTest::keyClicks(&child<QLineEdit>("tensors_index"), "6, 21\r");
    const auto wrong = cell("tensor_actual", 6, 21);
    trigger("go_to_writer");
    EXPECT_THAT(text_of("paused_at"),
                HasSubstr("Before DataCopy at line 21, in pass 3 of that line on block 1"));
    EXPECT_EQ(editor().view().lines_with(CodeView::PausedMark), std::vector{21});
    EXPECT_THAT(child<QComboBox>("debug_buffer").currentText().toStdString(), HasSubstr("outbound, line 11"));
    EXPECT_EQ(child<QTableView>("buffer_values").currentIndex().data().toString().toStdString(), wrong);
}

TEST_F(Debugged, ItPausesAtBreakpointsStepsAndShowsTheCore) {
    begin("ascend-emu");
    write(kOneWrongTile);
    editor().view().setCursorPosition(16, 0);
    trigger("breakpoint");
    trigger("debug");
    EXPECT_EQ(std::tuple(paused().name, paused().line.line, paused().pass), std::tuple("Muls", 17, 1));
    EXPECT_EQ(cell("debug_queues", 0, 3), "taken");
    choose("debug_buffer", "line 11");
    EXPECT_EQ(cell("buffer_values", 0, 0), "·");
    trigger("next_call");
    const auto doubled = std::stod(cell("buffer_values", 0, 0));
    choose("debug_buffer", "line 10");
    EXPECT_NEAR(doubled, 2 * std::stod(cell("buffer_values", 0, 0)), 1e-3);
    trigger("step_back");
    EXPECT_EQ(paused().name, "Muls");
    trigger("debug");
    EXPECT_EQ(std::pair(paused().line.line, paused().pass), std::pair(17, 2));
    choose("debug_core", "block 1");
    trigger("debug");
    EXPECT_THAT(text_of("paused_at"), HasSubstr("line 17, in pass 1 of that line on block 1"));
    trigger("next_line");
    EXPECT_EQ(paused().line.line, 19);

    QTest::keyClicks(&editor().view(), " ");
    settle();
    EXPECT_FALSE(session().debugging.is_active());
    EXPECT_TRUE(child<QDockWidget>("debugger_dock").isHidden());
}

TEST_F(Debugged, ARaceLinksBothOfItsSides) {
    begin("ascend-emu");
    write(replace_all(kOneWrongTile, "inbound.EnQue(a); a = inbound.DeQue<float>();", ""));
    try_edit();
    EXPECT_THAT(text_of("findings"),
                AllOf(HasSubstr("at kernel.asc:17  Muls("), HasSubstr("against kernel.asc:14  DataCopy(")));
}

TEST_F(Debugged, OnTheProcessorACrashAndAPrintHaveTheirLines) {
    begin("cpu");
    EXPECT_THAT(obstacle_to(child<QAction>("debug")).toStdString(),
                HasSubstr("Only a kernel on the emulator"));
    write(R"(#include <cstdint>
#include <cstdio>
[[gnu::noinline]] static void store(volatile float* to, float value) {
    *to = value;
}
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void*) {
    printf("begun %d\n", 1);
    for (int64_t i = 0; i < 512; ++i) {
        store(static_cast<float*>(out[0]) + (i << 36), 2 * static_cast<float*>(in[0])[i]);
    }
}
)");
    try_edit();
    show("findings");
    EXPECT_THAT(text_of("findings"),
                AllOf(HasSubstr("at kernel.cpp:4"), HasSubstr("called from kernel.cpp:9")));
    show("output");
    EXPECT_EQ(cell("output", 0, 0) + " " + cell("output", 0, 2), "7 begun 1");
}

}  // namespace
}  // namespace evokernel::ui
