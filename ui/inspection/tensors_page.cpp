#include <QScrollBar>

#include "core/domain/parted_source.h"
#include "core/domain/varying.h"
#include "ui/dialogs/form_dialog.h"
#include "ui/inspection/map_view.h"
#include "ui/inspection/tensor_model.h"
#include "ui/panels/panels.h"
#include "ui/widgets/job.h"

namespace evokernel::ui {
namespace {

/// What a part or a kernel leaves, beside PyTorch's. It opens at the first wrong element of the first wrong
/// part.
class TensorsPage : public QWidget {
public:
    explicit TensorsPage(Session& session) : session_(session) {
        auto* sides = make_splitter(Qt::Horizontal, make_side("The kernel", actual_),
                                    make_side("PyTorch", expected_), {100, 100});
        auto* body = make_splitter(Qt::Vertical, map_, sides, {90, 300});
        for (auto* choice : {part_, tensor_})
            choice->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
        index_->setMaximumWidth(14 * fontMetrics().horizontalAdvance('0'));
        detail_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        auto* bottom = make_row({detail_, make_button(writer_)});
        static_cast<QBoxLayout*>(bottom->layout())->setStretch(0, 1);
        stack(*this, {make_row({part_, tensor_, index_, make_button(next_), run_}), heading_, body, bottom},
              body);
        for (const auto& [one, other] : {std::pair{actual_, expected_}, std::pair{expected_, actual_}}) {
            for (const auto bar : {&QTableView::verticalScrollBar, &QTableView::horizontalScrollBar})
                connect((one->*bar)(), &QScrollBar::valueChanged, (other->*bar)(), &QScrollBar::setValue);
            connect(one->selectionModel(), &QItemSelectionModel::currentChanged, this,
                    [this](const QModelIndex& index) {
                        if (index.isValid()) point_at(actual_model_->element_at(index));
                    });
        }
        map_->on_click = [this](QPointF place) { go_near(place); };
        connect(index_, &QLineEdit::returnPressed, this, &TensorsPage::go_to_typed);
        connect(tensor_, &QComboBox::activated, this, &TensorsPage::show_tensor);
        connect(part_, &QComboBox::activated, this,
                [this] { session_.parts.select(part_->currentData().toString().toStdString()); });
        session.on<VerdictShown>(this, [this] { follows_verdict_ = true; });
        session.on<PartSelected>(this, [this] { follows_verdict_ = false; });
        session.on<VerdictShown, PartSelected, SizeChosen, events::StateChanged>(
            this, refresh_lazily(*this, [this] { refresh(false); }));
        session.on<EditChanged, DebuggingChanged>(this, [this] { allow_actions(); });
    }

private:
    static QWidget* make_side(const QString& title, QTableView* table) {
        table->setSelectionBehavior(QAbstractItemView::SelectItems);
        table->setSelectionMode(QAbstractItemView::SingleSelection);
        table->setAlternatingRowColors(false);
        table->setShowGrid(true);
        table->verticalHeader()->show();
        table->horizontalHeader()->setDefaultSectionSize(11 * table->fontMetrics().horizontalAdvance('0'));
        table->horizontalHeader()->setDefaultAlignment(Qt::AlignRight | Qt::AlignVCenter);
        auto* side = new QWidget;
        auto* label = make_remark("", title);
        label->setFont(bold_font());
        stack(*side, {label, table}, table);
        return side;
    }

    const ComparedTensor* tensor() const {
        return compared_ && tensor_->currentIndex() >= 0 ? &compared_->tensors[tensor_->currentIndex()]
                                                         : nullptr;
    }

    void list_parts(const Attempt& attempt) {
        const auto& wrong = attempt.verdict.wrong_part;
        part_->clear();
        part_->addItem("The whole kernel", "");
        for (const auto& part :
             PartedSource::read(attempt.candidate.source.text()).value_or(PartedSource()).parts)
            part_->addItem(
                qformat("After {}{}", part.name, part.name == wrong ? ", the first wrong part" : ""),
                qt(part.name));
        part_->setCurrentIndex(std::max(
            part_->findData(qt(follows_verdict_ && !wrong.empty() ? wrong : session_.parts.selected_name())),
            0));
    }

    void refresh(bool is_asked_to_run) {
        const auto* attempt = session_.work.shown();
        const bool runs = attempt != nullptr && attempt->verdict.compile.status == GateStatus::Passed &&
                          attempt->verdict.anti_hack.status != GateStatus::Failed;
        run_->hide();
        if (!runs) {
            part_->clear();
            return show_nothing("Select a kernel that compiles, to see its tensors beside PyTorch's.");
        }
        list_parts(*attempt);
        requests::Tensors request{session_.work.specimen(attempt->candidate.source),
                                  part_->currentData().toString().toStdString()};
        const auto& specimen = request.specimen;
        const auto key = join({attempt->problem, request.part, specimen.trial, format_sizes(specimen.sizes),
                               specimen.source.text()},
                              "\n");
        if (key == key_) return;
        if (session_.state() == events::RunState::Running && !is_asked_to_run) {
            run_->show();
            return show_nothing("This runs the kernel again, so it waits until the search rests.");
        }
        show_nothing("Running the kernel and PyTorch…");
        key_ = key;
        sizes_ = specimen.sizes;
        session_.ask(std::move(request), this, [this](requests::Tensors& made) {
            if (!made.compared) return heading_->setText(sentence(abridge(made.failure, 600)));
            compared_ = made.compared;
            for (const auto& each : compared_->tensors)
                tensor_->addItem(qformat("{}: {} {}", each.spec.name, name_of(each.spec.dtype),
                                         format_shape(each.spec.shape)));
            find_wrong_tensor();
        });
    }

    void show_nothing(const QString& reason) {
        session_.forget(this);
        job_.start([](const auto&, const auto&) {}, {});
        key_.clear();
        tensor_->clear();
        for (auto* model : {actual_model_, expected_model_}) model->show_around(nullptr, 0);
        compared_.reset();
        map_->show_map({});
        heading_->setText(reason);
        detail_->clear();
        allow_actions();
    }

    void find_wrong_tensor() {
        job_.start(
            [this, compared = compared_](const Job::Tell& tell, const std::stop_token&) {
                const auto found = std::ranges::find_if(compared->tensors, [](const ComparedTensor& each) {
                    return std::ranges::any_of(each.states, is_wrong);
                });
                tell([this, place = static_cast<int>(found - compared->tensors.begin())] {
                    tensor_->setCurrentIndex(place % tensor_->count());
                    show_tensor();
                });
            },
            [this](const QString& message) { heading_->setText(message); });
    }

    static bool is_wrong(ElementState state) { return state != ElementState::Right; }

    /// There may be tens of millions of elements, so they are read on another thread.
    void show_tensor() {
        go_to(0);
        job_.start(
            [this, compared = compared_, shown = tensor()](const Job::Tell& tell, const std::stop_token&) {
                const auto& states = shown->states;
                tell([=, this, map = TensorGrid(*shown).map(), all = states.size(),
                      wrong = std::ranges::count_if(states, is_wrong),
                      first = std::ranges::find_if(states, is_wrong) - states.begin()] {
                    map_->show_map(map);
                    wrong_ = wrong;
                    heading_->setText(qformat("{} of {} elements {} wrong on {}{}.",
                                              wrong == 0 ? "None" : std::to_string(wrong), all,
                                              wrong > 1 ? "are" : "is", compared->trial,
                                              sizes_.empty() ? "" : ", at " + format_sizes(sizes_)));
                    go_to(wrong == 0 ? 0 : first);
                });
            },
            [this](const QString& message) { heading_->setText(message); });
    }

    void go_to(std::int64_t element) {
        if (tensor()->states.empty()) return;
        for (auto* model : {actual_model_, expected_model_}) model->show_around(tensor(), element);
        point_at(element);
        actual_->scrollTo(actual_->currentIndex(), QAbstractItemView::PositionAtCenter);
        expected_->scrollTo(expected_->currentIndex(), QAbstractItemView::PositionAtCenter);
    }

    void go_to_next_wrong() {
        const auto& states = tensor()->states;
        auto found = std::find_if(states.begin() + element_ + 1, states.end(), is_wrong);
        if (found == states.end()) found = std::ranges::find_if(states, is_wrong);
        go_to(found - states.begin());
    }

    void go_near(QPointF place) {
        const TensorGrid grid(*tensor());
        const auto along = [](double share, std::int64_t count) {
            return static_cast<std::int64_t>(share * static_cast<double>(count));
        };
        go_to(along(place.y(), grid.rows) * grid.columns + along(place.x(), grid.columns));
    }

    void go_to_typed() {
        if (tensor() == nullptr) return;
        const auto& shape = tensor()->spec.shape;
        const auto typed = parts_of(index_->text(), "[](),; ");
        std::int64_t element = 0;
        bool is_inside = typed.size() == shape.size();
        for (std::size_t axis = 0; is_inside && axis < shape.size(); ++axis) {
            const auto place = qt(typed[axis]).toLongLong(&is_inside);
            is_inside = is_inside && place >= 0 && place < shape[axis];
            element = element * shape[axis] + place;
        }
        if (is_inside) return go_to(element);
        session_.publish(
            Hint{qformat("Type an index within {}, with a number for each axis.", format_shape(shape))});
    }

    void point_at(std::int64_t element) {
        element_ = element;
        for (auto* table : {actual_, expected_})
            table->setCurrentIndex(static_cast<TensorModel*>(table->model())->index_of(element));
        const TensorGrid grid(*tensor());
        const auto share = [](std::int64_t place, std::int64_t count) {
            return (static_cast<double>(place) + 0.5) / static_cast<double>(count);
        };
        map_->point_at(
            QPointF(share(element % grid.columns, grid.columns), share(element / grid.columns, grid.rows)));
        const auto state = grid.tensor.states[element];
        const auto actual = grid.tensor.actual[element];
        const auto expected = grid.tensor.expected[element];
        detail_->setText(
            qformat("{} {}, and PyTorch has {:.9g}{}.", format_shape(grid.index_of(element)),
                    state == ElementState::Unwritten ? "was never written" : fmt::format("is {:.9g}", actual),
                    expected, state == ElementState::Right ? ", which is near enough" : ""));
        allow_actions();
    }

    void allow_actions() {
        const auto nothing = because(tensor() == nullptr, "No tensor is showing.");
        allow_unless(*next_, first_of({nothing, because(wrong_ == 0, "No element is wrong.")}));
        const bool has_moved_on = !nothing && session_.work.shown() != nullptr &&
                                  session_.work.shown()->candidate.source != session_.work.source();
        allow_unless(
            *writer_,
            first_of({nothing, session_.debugging.obstacle_to_starting(),
                      because(has_moved_on, "The kernel has been edited since. Try it again first.")}));
    }

    void go_to_writer() {
        auto byte = tensor()->start;
        for (std::size_t axis = 0; const auto place : TensorGrid(*tensor()).index_of(element_))
            byte.byte += place * tensor()->byte_strides[axis++];
        session_.debugging.go_to_writer(byte);
    }

    Session& session_;
    std::string key_;  ///< of what is showing or on its way
    Sizes sizes_;
    std::shared_ptr<const ComparedTensors> compared_;
    std::int64_t element_ = 0;
    std::int64_t wrong_ = 0;
    bool follows_verdict_ = true;
    QComboBox* part_ = make_choice("tensors_part", {});
    QComboBox* tensor_ = make_choice("tensors_tensor", {});
    QLineEdit* index_ = make_line("tensors_index", "Go to: 3, 17");
    QLabel* heading_ = make_remark("tensors_heading");
    QLabel* detail_ = make_label("tensors_detail");
    MapView* map_ = new MapView;
    TensorModel* actual_model_ = new TensorModel(&ComparedTensor::actual);
    TensorModel* expected_model_ = new TensorModel(&ComparedTensor::expected);
    QTableView* actual_ = make_table("tensor_actual", actual_model_);
    QTableView* expected_ = make_table("tensor_expected", expected_model_);
    QAction* next_ = make_action(*this, "next_wrong", "Next wrong", "F7", "Go to the next wrong element",
                                 [this] { go_to_next_wrong(); });
    QAction* writer_ =
        make_action(*this, "go_to_writer", "What wrote it?", "",
                    "Pause the kernel at the call that wrote this element, on its core and in its pass",
                    [this] { go_to_writer(); });
    QToolButton* run_ =
        make_button(make_action(*this, "tensors_now", "Run it now", "",
                                "This may disturb a timing that is under way", [this] { refresh(true); }));
    Job job_{*this};
};

}  // namespace

QWidget* make_tensors_page(Session& session) { return new TensorsPage(session); }

}  // namespace evokernel::ui
