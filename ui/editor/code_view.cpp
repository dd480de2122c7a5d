#include "ui/editor/code_view.h"

#include <Qsci/qscicommandset.h>
#include <Qsci/qscilexercpp.h>
#include <Qsci/qscilexerpython.h>

#include <QGuiApplication>
#include <QRegularExpression>

#include "core/compiler/schedule/step.h"
#include "ui/widgets/widgets.h"

namespace evokernel::ui {
namespace {

enum Margin { kNumbers, kSymbols, kCosts, kFolds };

// Beyond the styles that the lexers use.
constexpr int kErrorStyle = 200;
constexpr int kWarningStyle = 201;
constexpr int kFirstIndicator = 8;
constexpr int kLongestPreamble = 3000;

constexpr auto kKeywords =
    "alignas alignof auto bool break case catch char class concept const const_cast constexpr continue "
    "decltype default delete do double else enum explicit extern false float for friend goto if inline int "
    "long mutable namespace new noexcept nullptr operator private protected public reinterpret_cast "
    "requires return short signed sizeof static static_assert static_cast struct switch template this throw "
    "true try typedef typename union unsigned using virtual void volatile while __restrict __restrict__ "
    "__attribute__";
constexpr auto kTypes = "size_t ptrdiff_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t ";
constexpr auto kAscendWords =
    "__aicore__ __global__ __gm__ __ubuf__ GM_ADDR half bfloat16_t AscendC LocalTensor GlobalTensor TPipe "
    "TQue TBuf TQueBind TPosition QuePosition HardEvent RoundMode DataCopy DataCopyPad DataCopyParams "
    "DataCopyExtParams DataCopyPadExtParams AllocTensor FreeTensor EnQue DeQue InitBuffer SetGlobalBuffer "
    "GetBlockIdx GetBlockNum PipeBarrier SetFlag WaitFlag SyncAll";
constexpr auto kCudaWords =
    "__global__ __device__ __host__ __shared__ __constant__ __forceinline__ __launch_bounds__ __syncthreads "
    "__syncwarp __shfl_sync __shfl_down_sync __shfl_xor_sync __ldg threadIdx blockIdx blockDim gridDim "
    "warpSize dim3 float2 float4 int4 half half2 __half __nv_bfloat16 cudaStream_t atomicAdd";

std::string schedule_words() {
    std::string words = "part without";
    for (const auto& word : compiler::all_words()) words += fmt::format(" {}", word.name);
    return words;
}

void paint_cpp(QsciLexer& lexer) {
    using L = QsciLexerCPP;
    for (const int style :
         {L::Comment, L::CommentLine, L::CommentDoc, L::CommentLineDoc, L::PreProcessorComment})
        lexer.setColor(colours().muted, style);
    for (const int style : {L::DoubleQuotedString, L::SingleQuotedString, L::RawString})
        lexer.setColor(colours().good, style);
    lexer.setColor(colours().accent, L::Keyword);
    lexer.setColor(colours().teal, L::KeywordSet2);
    lexer.setColor(colours().warning, L::Number);
    lexer.setColor(colours().violet, L::PreProcessor);
}

void paint_python(QsciLexer& lexer) {
    using L = QsciLexerPython;
    for (const int style : {L::Comment, L::CommentBlock}) lexer.setColor(colours().muted, style);
    for (const int style : {L::DoubleQuotedString, L::SingleQuotedString, L::TripleSingleQuotedString,
                            L::TripleDoubleQuotedString, L::DoubleQuotedFString})
        lexer.setColor(colours().good, style);
    for (const int style : {L::ClassName, L::FunctionMethodName}) lexer.setColor(colours().teal, style);
    lexer.setColor(colours().accent, L::Keyword);
    lexer.setColor(colours().warning, L::Number);
    lexer.setColor(colours().violet, L::Decorator);
}

}  // namespace

Language language_of(std::string_view file, std::string_view target) {
    if (file.ends_with(".py")) return Language::Python;
    if (file.ends_with(".schedule")) return Language::Schedule;
    if (file.ends_with(".json") || file.ends_with(".md") || file.ends_with(".txt")) return Language::Plain;
    return target.starts_with("ascend") ? Language::AscendC
           : target == "cuda"           ? Language::Cuda
                                        : Language::Cpp;
}

CodeView::CodeView() : cpp_(new QsciLexerCPP(this)), python_(new QsciLexerPython(this)) {
    setFrameShape(QFrame::NoFrame);
    setUtf8(true);
    setEolMode(EolUnix);
    setAutoIndent(true);
    setIndentationsUseTabs(false);
    setTabWidth(4);
    setBraceMatching(SloppyBraceMatch);
    setScrollWidthTracking(true);
    setScrollWidth(1);
    setAcceptDrops(false);  // a dropped file is a task for the window
    setMarginLineNumbers(kNumbers, true);
    setMarginWidth(kSymbols, fontMetrics().height());
    setMarginMarkerMask(
        kSymbols, 1 << ErrorMark | 1 << WarningMark | 1 << Breakpoint | 1 << PausedMark | 1 << PartLine);
    setMarginType(kCosts, TextMarginRightJustified);
    setMarginMarkerMask(kCosts, 0);
    setAnnotationDisplay(AnnotationStandard);
    markerDefine(Rectangle, ErrorMark);
    markerDefine(Circle, Breakpoint);
    markerDefine(RightArrow, PausedMark);
    markerDefine(LeftRectangle, PartLine);
    markerDefine(RightTriangle, WarningMark);
    for (const int marker : {AddedLine, RemovedLine, FillerLine, PausedLine})
        markerDefine(Background, marker);
    SendScintilla(SCI_SETPASTECONVERTENDINGS, 1);
    // Or a jump to the end of a long kernel would wait for all of it to be coloured.
    SendScintilla(SCI_SETIDLESTYLING, SC_IDLESTYLING_TOVISIBLE);
    // Or these keys would go to the window, and redo a change of memory.
    standardCommands()
        ->find(QsciCommand::Redo)
        ->setAlternateKey(QKeySequence("Ctrl+Shift+Z")[0].toCombined());
    // The window has its own uses for these.
    for (const auto* keys : {"Ctrl+L", "Ctrl+T", "Ctrl+/", "Ctrl+\\"}) {
        if (auto* bound = standardCommands()->boundTo(QKeySequence(keys)[0].toCombined())) bound->setKey(0);
    }
    connect(this, &CodeView::linesChanged, this, [this] {
        if (lines() > 999) setMarginWidth(kNumbers, "000000");
    });
    follow_theme(*this, [this] { paint_theme(); });
}

void CodeView::paint_theme() {
    const auto& all = colours();
    const bool is_cpp = language_ < Language::Python;
    auto* lexer = is_cpp ? cpp_ : python_;
    setLexer(nullptr);
    lexer->setDefaultFont(code_font());
    lexer->setDefaultColor(all.text);
    lexer->setDefaultPaper(all.paper);
    lexer->setFont(code_font());
    lexer->setColor(all.text);
    lexer->setPaper(all.paper);
    if (language_ != Language::Plain) (is_cpp ? paint_cpp : paint_python)(*lexer);
    setLexer(lexer);
    if (language_ == Language::Schedule)
        SendScintilla(SCI_SETKEYWORDS, std::uintptr_t{0}, schedule_words().c_str());
    if (is_cpp) {
        SendScintilla(SCI_SETPROPERTY, "fold.compact", "0");
        SendScintilla(SCI_SETPROPERTY, "fold.preprocessor", "0");
        // The lexer cannot know which #if branches hold, and would grey out the wrong ones.
        SendScintilla(SCI_SETPROPERTY, "lexer.cpp.track.preprocessor", "0");
        const auto words = std::string(kTypes) + (language_ == Language::AscendC ? kAscendWords
                                                  : language_ == Language::Cuda  ? kCudaWords
                                                                                 : "");
        SendScintilla(SCI_SETKEYWORDS, std::uintptr_t{0}, kKeywords);
        SendScintilla(SCI_SETKEYWORDS, std::uintptr_t{1}, words.c_str());
    }
    setMarginsFont(code_font());
    setMarginsBackgroundColor(all.paper);
    setMarginsForegroundColor(all.muted);
    setMarginWidth(kNumbers, lines() > 999 ? "000000" : "00000");
    setCaretForegroundColor(all.text);
    setCaretLineBackgroundColor(all.tint(all.text, 0.05));
    setCaretLineVisible(true);
    setSelectionBackgroundColor(all.tint(all.accent, 0.3));
    resetSelectionForegroundColor();
    setMatchedBraceBackgroundColor(all.tint(all.warning, 0.3));
    setMatchedBraceForegroundColor(all.text);
    setUnmatchedBraceBackgroundColor(all.paper);
    setUnmatchedBraceForegroundColor(all.bad);
    for (const auto& [marker, style, colour] :
         {std::tuple{ErrorMark, kErrorStyle, all.bad}, std::tuple{WarningMark, kWarningStyle, all.warning}}) {
        setMarkerBackgroundColor(colour, marker);
        setMarkerForegroundColor(colour, marker);
        SendScintilla(SCI_STYLESETFORE, style, colour);
        SendScintilla(SCI_STYLESETBACK, style, all.tint(colour, 0.12));
    }
    for (const auto& [marker, colour] : {std::pair{AddedLine, all.good}, std::pair{RemovedLine, all.bad}}) {
        setMarkerBackgroundColor(all.tint(colour, 0.13), marker);
        indicatorDefine(FullBoxIndicator, kFirstIndicator + marker);
        setIndicatorDrawUnder(true, kFirstIndicator + marker);
        setIndicatorForegroundColor({colour.red(), colour.green(), colour.blue(), 70},
                                    kFirstIndicator + marker);
        setIndicatorOutlineColor(Qt::transparent, kFirstIndicator + marker);
    }
    setMarkerBackgroundColor(all.tint(all.text, 0.06), FillerLine);
    setMarkerBackgroundColor(all.tint(all.warning, 0.25), PausedLine);
    for (const auto& [marker, colour] : {std::pair{PartLine, all.accent}, std::pair{Breakpoint, all.bad},
                                         std::pair{PausedMark, all.warning}}) {
        setMarkerBackgroundColor(colour, marker);
        setMarkerForegroundColor(colour, marker);
    }
    setFoldMarginColors(all.paper, all.paper);
    for (const int marker : {SC_MARKNUM_FOLDER, SC_MARKNUM_FOLDEROPEN}) {
        SendScintilla(SCI_MARKERSETFORE, marker, all.muted);
        SendScintilla(SCI_MARKERSETBACK, marker, all.muted);
    }
    setCallTipsBackgroundColor(all.window);
    setCallTipsForegroundColor(all.muted);
    setCallTipsHighlightColor(all.accent);
}

bool CodeView::show_source(const std::string& source, Language language) {
    if (std::exchange(language_, language) != language) paint_theme();
    const bool is_new = source != this->source();
    SendScintilla(SCI_SETUNDOCOLLECTION, 0L);
    if (is_new) clear();  // first, since clearing marks takes time for each line
    clear_marks();
    if (is_new) markerDeleteAll();
    if (is_new) setText(qt(source));
    SendScintilla(SCI_SETUNDOCOLLECTION, 1L);
    if (!is_new) return false;
    setScrollWidth(1);
    SendScintilla(SCI_EMPTYUNDOBUFFER);
    return true;
}

std::string CodeView::source() const {
    return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)),
            static_cast<std::size_t>(length())};
}

void CodeView::replace_source(const std::string& source) {
    if (source == this->source()) return;
    const int line = top_line();
    selectAll();
    replaceSelectedText(qt(source));
    go_to_line(line, 0);
}

void CodeView::allow_folding() {
    setFolding(PlainFoldStyle, kFolds);
    paint_theme();
}

int CodeView::cursor_line() const {
    return static_cast<int>(SendScintilla(SCI_LINEFROMPOSITION, SendScintilla(SCI_GETCURRENTPOS)));
}

bool CodeView::can_pop_up() const {
    const auto cursor = SendScintilla(SCI_GETCURRENTPOS);
    const QPoint caret(static_cast<int>(SendScintilla(SCI_POINTXFROMPOSITION, 0UL, cursor)),
                       static_cast<int>(SendScintilla(SCI_POINTYFROMPOSITION, 0UL, cursor)));
    return QGuiApplication::screenAt(mapToGlobal(caret)) != nullptr &&
           QGuiApplication::screenAt(mapToGlobal(QPoint(0, caret.y()))) != nullptr;
}

void CodeView::toggle_comment() {
    const QString sign = language_ < Language::Python ? "//" : "#";
    const auto line_of = [this](long position) {
        return static_cast<int>(SendScintilla(SCI_LINEFROMPOSITION, position));
    };
    const long start = SendScintilla(SCI_GETSELECTIONSTART);
    const int last = line_of(std::max(start, SendScintilla(SCI_GETSELECTIONEND) - 1));
    std::vector<int> written;
    bool are_comments = true;
    int column = INT_MAX;
    const auto indent_of = [this](int line) {
        return static_cast<int>(SendScintilla(SCI_GETLINEINDENTPOSITION, line) -
                                SendScintilla(SCI_POSITIONFROMLINE, line));
    };
    for (int line = line_of(start); line <= last; ++line) {
        if (text(line).trimmed().isEmpty()) continue;
        written.push_back(line);
        are_comments = are_comments && text(line).trimmed().startsWith(sign);
        column = std::min(column, indent_of(line));
    }
    beginUndoAction();
    for (const int line : written) {
        const long first =
            SendScintilla(SCI_POSITIONFROMLINE, line) + (are_comments ? indent_of(line) : column);
        const long old_length =
            !are_comments ? 0 : sign.size() + (text(line).trimmed().startsWith(sign + " ") ? 1 : 0);
        const auto written_sign = are_comments ? QByteArray() : (sign + " ").toUtf8();
        // By a target, since an insertion would drop the selection.
        SendScintilla(SCI_SETTARGETRANGE, first, first + old_length);
        SendScintilla(SCI_REPLACETARGET, static_cast<std::uintptr_t>(written_sign.size()),
                      written_sign.constData());
    }
    endUndoAction();
}

void CodeView::mark_only(Marker marker, const std::vector<int>& lines) {
    markerDeleteAll(marker);
    for (const int line : lines) markerAdd(line - 1, marker);
}

std::vector<int> CodeView::lines_with(Marker marker) const {
    std::vector<int> marked;
    for (int line = markerFindNext(0, 1U << marker); line >= 0; line = markerFindNext(line + 1, 1U << marker))
        marked.push_back(line + 1);
    return marked;
}

void CodeView::clear_marks() {
    if (!std::exchange(has_marks_, false)) return;
    clearAnnotations();
    clearMarginText();
    for (const int marker : {ErrorMark, WarningMark, AddedLine, RemovedLine, FillerLine})
        markerDeleteAll(marker);
    for (const int marker : {AddedLine, RemovedLine})
        clearIndicatorRange(0, 0, lines(), 0, kFirstIndicator + marker);
    setMarginWidth(kCosts, 0);
}

void CodeView::mark(const Finding& finding) {
    const int line = std::clamp(finding.line, 1, lines()) - 1;
    has_marks_ = true;
    markerAdd(line, finding.is_warning ? WarningMark : ErrorMark);
    // An annotation does not wrap by itself.
    const auto room =
        std::max<qsizetype>(28, viewport()->width() / QFontMetrics(code_font()).horizontalAdvance('0') - 14);
    auto note = annotation(line);
    qsizetype used = room;
    for (const auto& word : qt(abridge(finding.message, 600)).simplified().split(' ')) {
        const bool breaks = used + word.size() >= room;
        note += (note.isEmpty() ? "" : breaks ? "\n" : " ") + word;
        used = (breaks ? 0 : used + 1) + word.size();
    }
    annotate(line, note, (markersAtLine(line) & 1U << ErrorMark) != 0 ? kErrorStyle : kWarningStyle);
}

void CodeView::show_costs(const std::map<int, double>& shares) {
    for (const auto& [line, share] : shares) {
        if (share < 0.005) continue;
        has_marks_ = true;
        setMarginWidth(kCosts, "100% ");
        setMarginText(line - 1, qformat("{:.0f}% ", 100 * share),
                      share >= 0.1 ? kWarningStyle : STYLE_LINENUMBER);
    }
}

void CodeView::label_line(int line, const QString& label) {
    if (marginType(kNumbers) != TextMarginRightJustified) setMarginType(kNumbers, TextMarginRightJustified);
    has_marks_ = true;
    setMarginText(line, label, STYLE_LINENUMBER);
}

void CodeView::highlight(int line, int from, int to, Marker kind) {
    if (from < to) fillIndicatorRange(line, from, line, to, kFirstIndicator + kind);
}

int CodeView::first_line_of_interest() const {
    static const QRegularExpression kernel(R"(^(\[\[gnu::flatten\]\]|extern "C"|__global__))");
    for (int line = 0; line < std::min(lines(), kLongestPreamble); ++line) {
        if (text(line).contains(kernel)) return line;
    }
    return 0;
}

int CodeView::top_line() const {
    return static_cast<int>(SendScintilla(SCI_DOCLINEFROMVISIBLE, firstVisibleLine()));
}

void CodeView::scroll_to(int line) {
    setFirstVisibleLine(static_cast<int>(SendScintilla(SCI_VISIBLEFROMDOCLINE, std::max(line, 0))));
}

void CodeView::go_to_line(int line, int lines_above) {
    ensureLineVisible(line);
    setCursorPosition(line, 0);
    scroll_to(line - lines_above);
}

void CodeView::reveal_line(int line) {
    const auto row = SendScintilla(SCI_VISIBLEFROMDOCLINE, line) - firstVisibleLine();
    const int top = top_line();
    go_to_line(line);
    if (row >= 0 && row < SendScintilla(SCI_LINESONSCREEN) - 2) scroll_to(top);
}

void CodeView::reveal_column(int column) {
    const auto place = column * SendScintilla(SCI_TEXTWIDTH, static_cast<uintptr_t>(STYLE_DEFAULT), "m");
    const int room = viewport()->width() - marginWidth(0);
    SendScintilla(SCI_SETXOFFSET, place < room * 3 / 4 ? 0 : place - room / 2);
}

}  // namespace evokernel::ui
