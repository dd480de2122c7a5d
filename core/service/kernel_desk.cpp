#include "core/service/kernel_desk.h"

namespace evokernel {

/// A worker is bound to one stop token.
Worker& KernelDesk::worker() {
    if (!worker_ || stop_.stop_requested()) {
        session_.reset();
        worker_.reset();
        stop_ = current_stop_();
        worker_.emplace(Worker::Options{.allow_no_sandbox = allows_no_sandbox_}, stop_);
    }
    return *worker_;
}

std::unique_ptr<BuiltSpecimen> KernelDesk::build(Specimen& specimen) {
    auto& here = worker();
    return std::make_unique<BuiltSpecimen>(here.sandbox(), here.oracle(), stop_, std::move(specimen));
}

void KernelDesk::operator()(requests::Profiling& request) {
    request.profile = std::make_shared<const CallProfile>(profile_of(*build(request.specimen)));
}

void KernelDesk::operator()(requests::Assembly& request) {
    request.listing =
        assembly_of(worker().verifier().toolchain(), request.specimen.problem, request.specimen.source);
}

void KernelDesk::operator()(requests::Tensors& request) {
    request.compared =
        std::make_shared<const ComparedTensors>(compared_tensors(*build(request.specimen), request.part));
}

void KernelDesk::operator()(requests::Debug& request) {
    worker();
    if (request.specimen) {
        session_.reset();
        session_.emplace(build(*request.specimen));
    }
    if (!session_) throw InputError("the kernel is no longer paused");
    request.state =
        std::make_shared<const DebugState>(request.writer_of  ? session_->go_to_writer(*request.writer_of)
                                           : request.specimen ? session_->start(request.move.breakpoints)
                                                              : session_->move(request.move));
}

}  // namespace evokernel
