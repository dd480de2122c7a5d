#include "core/base/paths.h"
#include "tests/window/window_fixture.h"
#include "ui/editor/symbols.h"

namespace evokernel::ui {
namespace {

constexpr auto kTwoFunctions = R"(struct Pair { int left, right; };
static int twice(int value, int more) {
    return 2 * value + more;
}
int first(Pair pair) {
    const int sum = pair.left * pair.right;
    return twice(sum, 1);
}
)";

TEST(Symbols, TokensGiveAnOutlineDeclarationsAndTheOpenCall) {
    const auto symbols = symbols_in(std::string("//// PART sum: add\n") + kTwoFunctions);
    ASSERT_EQ(symbols.size(), 4);
    EXPECT_EQ(symbols[0].heading, "PART sum: add");
    EXPECT_EQ(symbols[2].heading, "twice(int value, int more)");
    EXPECT_EQ(declaration_of(kTwoFunctions, "twice", 7), 2);
    EXPECT_EQ(declaration_of(kTwoFunctions, "sum", 7), 6);
    EXPECT_EQ(declaration_of("float* a;\nb = c * a;\nif (b > a) {}", "a", 3), 1);
    const auto call = open_call_in("x = Add<float, true>(a, {1, 2}, f(b, c), ");
    ASSERT_TRUE(call);
    EXPECT_EQ(call->name, "Add");
    EXPECT_EQ(call->argument, 3);
    EXPECT_FALSE(open_call_in("if (a < b"));
}

TEST_F(Window, TheEditorGoesToLinesAndDefinitionsAndTogglesComments) {
    add_bare_attempt(kTwoFunctions);
    open();
    select({0, 0});
    const auto pick = [&](const QString& typed) {
        wait_until([&] { return workbench->window().findChild<QLineEdit*>("picker_text") != nullptr; });
        QTest::keyClicks(&child<QLineEdit>("picker_text"), typed + "\r");
        settle();
        workbench->window().activateWindow();
        settle();
    };
    auto& view = editor().view();
    view.setFocus();
    QTest::keyClick(&view, Qt::Key_L, Qt::ControlModifier);
    pick("7");
    EXPECT_EQ(view.cursor_line(), 6);
    EXPECT_FALSE(session().work.is_edited());

    view.setCursorPosition(6, 13);
    QTest::keyClick(&view, Qt::Key_F12);
    wait_until([&] { return view.cursor_line() == 1; });
    trigger("go_back");
    EXPECT_EQ(view.cursor_line(), 6);
    trigger("outline");
    pick("struct");
    EXPECT_EQ(view.cursor_line(), 0);

    view.setSelection(5, 0, 7, 0);
    QTest::keyClick(&view, Qt::Key_Slash, Qt::ControlModifier);
    EXPECT_THAT(view.source(),
                HasSubstr("    // const int sum = pair.left * pair.right;\n    // return twice(sum, 1);\n}"));
    QTest::keyClick(&view, Qt::Key_Slash, Qt::ControlModifier);
    EXPECT_EQ(view.source(), kTwoFunctions);

    view.setCursorPosition(6, 0);
    QTest::keyClicks(&view, "twice(");
    wait_until([&] { return view.isCallTipActive(); });
    EXPECT_THAT(view.accessibleDescription().toStdString(), HasSubstr("twice(int value, int more)"));
    trigger("fold");
    EXPECT_EQ(view.SendScintilla(CodeView::SCI_GETLINEVISIBLE, 2), 0);
}

TEST_F(Window, ClangdFindsWhatTokensCannot) {
    if (!paths::find_on_path("clangd")) GTEST_SKIP() << "clangd is not installed";
    add_bare_attempt(
        "struct One { int size; };\nstruct Two { int size; };\nint f(One one) { return one.size; }\n");
    open();
    select({0, 0});
    editor().view().setCursorPosition(2, 30);
    trigger("go_to_definition");
    wait_until([&] { return editor().view().cursor_line() != 2; });
    EXPECT_EQ(editor().view().cursor_line(), 0);
}

TEST_F(Window, UndoOutlivesAChangeOfSelectionAndTheTreeMarksTheEdit) {
    add_bare_attempt("int first;\n");
    add_bare_attempt("int second;\n");
    open();
    select({0, 0});
    QTest::keyClicks(&editor().view(), "// ");
    const auto& tree = *child<QAbstractItemView>("attempts").model();
    const auto row = [&] { return tree.index(0, 0, tree.index(0, 0)).data().toString().toStdString(); };
    EXPECT_THAT(row(), HasSubstr("●"));
    select({0, 1});
    EXPECT_EQ(editor().view().source(), "int second;\n");
    EXPECT_FALSE(editor().view().isUndoAvailable());
    select({0, 0});
    editor().view().undo();
    EXPECT_EQ(editor().view().source(), "int first;\n");
    EXPECT_THAT(row(), Not(HasSubstr("●")));
}

}  // namespace
}  // namespace evokernel::ui
