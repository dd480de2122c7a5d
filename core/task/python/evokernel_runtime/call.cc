// The usual call of an exported model, with no Python in it: sees that nothing has changed since the Python
// side last approved such a call, and runs the kernel. Wherever it has a doubt it declines, and Python
// decides. native.py fills in these structures. Python's functions are declared here, so its headers need not
// be there.

#include <alloca.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/types.h>
#include <time.h>

struct Object;

struct Method {
    const char* name;
    Object* (*function)(Object* self, Object* const* arguments, ssize_t count);
    int flags;
    const char* doc;
};

extern "C" {
extern Object _Py_NoneStruct, _Py_NotImplementedStruct, _Py_TrueStruct, _Py_FalseStruct;
void Py_IncRef(Object*);
void Py_DecRef(Object*);
void PyErr_Clear();
Object* PyErr_NoMemory();
Object* PyObject_Type(Object*);
Object* PyObject_GetAttr(Object*, Object*);
Object* PyObject_CallNoArgs(Object*);
Object* PyObject_CallObject(Object*, Object*);
Object* PyObject_CallFunctionObjArgs(Object*, ...);
Object* PyObject_VectorcallMethod(Object*, Object* const*, size_t, Object*);
int PyObject_RichCompareBool(Object*, Object*, int);
ssize_t PyObject_Size(Object*);
Object* _PyType_Lookup(Object*, Object*);
Object* PyDict_GetItem(Object*, Object*);
int PyDict_Next(Object*, ssize_t*, Object**, Object**);
Object* PyTuple_New(ssize_t);
ssize_t PyTuple_Size(Object*);
Object* PyTuple_GetItem(Object*, ssize_t);
int PyTuple_SetItem(Object*, ssize_t, Object*);
Object* PyList_New(ssize_t);
Object* PyList_GetItem(Object*, ssize_t);
int PyList_SetItem(Object*, ssize_t, Object*);
void* PyLong_AsVoidPtr(Object*);
Object* PyUnicode_InternFromString(const char*);
Object* PyCFunction_NewEx(Method*, Object*, Object*);
void* PyEval_SaveThread();
void PyEval_RestoreThread(void*);
}

namespace {

constexpr int kEqual = 2;
constexpr int kFastCall = 0x80;
constexpr uintptr_t kAlignment = 64;

template <class T>
struct Span {
    T* data;
    ssize_t size;
    T* begin() const { return data; }
    T* end() const { return data + size; }
};

enum Kind : ssize_t { kEntry, kAttribute, kInherited, kType, kDictionary, kList, kLength, kAnswer };

/// Something that must be as it was. A null `expected` means that it must be absent.
struct Watch {
    Kind kind;
    Object* subject;
    Object* key;
    Object* expected;
};

struct Input {
    Object* shape;
    Object* strides;
    Object* dtype;
    ssize_t bytes;  ///< from its first element to its last
    ssize_t is_written;
    ssize_t tied_to;  ///< the input that must have the same memory, or -1
};

struct Output {
    Object* allocation;  ///< the arguments of `Plan::allocate`
    ssize_t input;       ///< whose memory it is, or -1
};

/// An input that holds indices.
struct Bounds {
    ssize_t input;
    ssize_t count;
    ssize_t element_bytes;  ///< negative for a signed type
    int64_t low, high, ignored;
};

struct Plan {
    void (*run)(void* const*, void* const*, const int64_t*, void*, void*);
    size_t (*workspace_bytes)(const int64_t*);
    void (*prepare)(void* const*, void*, void*);  ///< null unless the kernel prepares its weights
    size_t prepared_bytes;
    const int64_t* sizes;
    Span<Input> inputs;
    Span<Output> outputs;
    Span<Bounds> bounds;
    ssize_t argument_count;
    ssize_t is_plain;  ///< nothing is to be done but to run the kernel
    Object* allocate;
    Object* device_attribute;
    Object* device;
    double* microseconds;  ///< where to put the kernel's own time, if anywhere
};

struct Slot {
    Object* store;
    Object* key;
};

/// How one model reaches its kernel, for as long as the model stays as it is.
struct Route {
    Span<Watch> context;
    Span<Watch> state;
    Span<Slot> weights;
    Span<Object*> arguments;  ///< each constant, or null for a tensor
    ssize_t argument_count;   ///< of tensors
    Object* model_type;
    Object* plans;    ///< by the arguments' shapes and strides: a plan's address, its `perform`, and the
                      ///< address of frozen weights as prepared, or 0
    Object* arrange;  ///< makes the return value of the outputs; null if it is the only one
    Object* is_grad_enabled;
    Object* tensor_type;
    Object* parameter_type;
};

class Reference {
public:
    explicit Reference(Object* object) : object_(object) {}
    Reference(const Reference&) = delete;
    ~Reference() { Py_DecRef(object_); }
    operator Object*() const { return object_; }

private:
    Object* object_;
};

Object* shared(Object* object) {
    Py_IncRef(object);
    return object;
}

Object* const kShape = PyUnicode_InternFromString("shape");
Object* const kStride = PyUnicode_InternFromString("stride");
Object* const kDtype = PyUnicode_InternFromString("dtype");
Object* const kDataPointer = PyUnicode_InternFromString("data_ptr");
Object* const kRequiresGrad = PyUnicode_InternFromString("requires_grad");
Object* const kIsNegated = PyUnicode_InternFromString("is_neg");

Object* type_of(Object* object) { return Reference(PyObject_Type(object)); }
Object* ask(Object* object, Object* method) { return PyObject_VectorcallMethod(method, &object, 1, nullptr); }

/// These two take over `given`, which is null after an exception.
bool is(Object* given, Object* expected) { return given != nullptr && Reference(given) == expected; }
bool equals(Object* given, Object* expected) {
    return given != nullptr && PyObject_RichCompareBool(Reference(given), expected, kEqual) == 1;
}

template <class T>
const T& first_as(Object* tuple) {
    return *static_cast<const T*>(PyLong_AsVoidPtr(PyTuple_GetItem(tuple, 0)));
}

char* address_of(Object* tensor) {
    const Reference number(ask(tensor, kDataPointer));
    return number == nullptr ? nullptr : static_cast<char*>(PyLong_AsVoidPtr(number));
}

bool holds(const Watch& watch) {
    const auto [kind, subject, key, expected] = watch;
    switch (kind) {
        case kEntry: return PyDict_GetItem(subject, key) == expected;
        case kAttribute: return is(PyObject_GetAttr(subject, key), expected);
        case kInherited: return _PyType_Lookup(subject, key) == expected;
        case kType: return type_of(subject) == expected;
        case kLength: return PyObject_Size(subject) == PyTuple_Size(expected);
        case kAnswer: return equals(PyObject_CallNoArgs(subject), expected);
        case kList: {
            const ssize_t count = PyTuple_Size(expected);
            if (PyObject_Size(subject) != count) return false;
            for (ssize_t i = 0; i < count; ++i) {
                if (PyList_GetItem(subject, i) != PyTuple_GetItem(expected, i)) return false;
            }
            return true;
        }
        case kDictionary: {
            const ssize_t count = PyTuple_Size(expected);
            ssize_t position = 0, i = 0;
            for (Object *name, *value; PyDict_Next(subject, &position, &name, &value) != 0; i += 2) {
                if (i == count || name != PyTuple_GetItem(expected, i)) return false;
                if (value != PyTuple_GetItem(expected, i + 1)) return false;
            }
            return i == count;
        }
    }
    return false;
}

bool all_hold(Span<Watch> watches) {
    for (const auto& watch : watches) {
        if (!holds(watch)) return false;
    }
    return true;
}

/// Whether memory that is written is read under another name, or tied weights have come apart.
bool shares_wrongly(const Plan& plan, char* const* addresses) {
    const auto& inputs = plan.inputs;
    for (ssize_t i = 0; i < inputs.size; ++i) {
        const auto& input = inputs.data[i];
        if (input.tied_to >= 0 && addresses[i] != addresses[input.tied_to]) return true;
        for (ssize_t j = 0; input.is_written != 0 && j < inputs.size; ++j) {
            if (j != i && addresses[i] < addresses[j] + inputs.data[j].bytes &&
                addresses[j] < addresses[i] + input.bytes)
                return true;
        }
    }
    return false;
}

template <class T>
bool all_within(const void* memory, const Bounds& bounds) {
    bool is_outside = false;
    for (ssize_t i = 0; i < bounds.count; ++i) {
        const int64_t index = static_cast<const T*>(memory)[i];
        is_outside |= (index < bounds.low || index > bounds.high) && index != bounds.ignored;
    }
    return !is_outside;
}

bool is_runnable(const Plan& plan, Object* tensors, char* const* addresses) {
    for (ssize_t i = 0; i < plan.inputs.size; ++i) {
        if (reinterpret_cast<uintptr_t>(addresses[i]) % kAlignment != 0) return false;
        if (addresses[i] == nullptr && plan.inputs.data[i].bytes > 0) return false;
        if (i < plan.argument_count && !is(ask(PyList_GetItem(tensors, i), kIsNegated), &_Py_FalseStruct))
            return false;
    }
    for (const auto& bounds : plan.bounds) {
        const auto check = bounds.element_bytes == -8   ? all_within<int64_t>
                           : bounds.element_bytes == -4 ? all_within<int32_t>
                           : bounds.element_bytes == -2 ? all_within<int16_t>
                           : bounds.element_bytes == -1 ? all_within<int8_t>
                                                        : all_within<uint8_t>;
        if (!check(addresses[bounds.input], bounds)) return false;
    }
    return true;
}

/// Kept between calls, since the C library hands large blocks back and each page would fault again.
class Workspace {
public:
    ~Workspace() { free(memory_); }

    void* of_at_least(size_t bytes) {
        if (memory_ != nullptr && bytes <= bytes_) return memory_;
        free(memory_);
        bytes_ = (bytes / kAlignment + 1) * kAlignment;
        return memory_ = aligned_alloc(kAlignment, bytes_);
    }

private:
    void* memory_ = nullptr;
    size_t bytes_ = 0;
};

double microseconds_now() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

struct Prepared {
    void* memory;  ///< null for this thread's own
    bool is_filled;
};

/// A list of the outputs. `in` has room for one more than the inputs.
Object* launch(const Plan& plan, Object* tensors, char** in, void* workspace, void* stream,
               Prepared prepared) {
    const Reference outputs(PyList_New(plan.outputs.size));
    if (outputs == nullptr) return nullptr;
    auto* out = static_cast<void**>(alloca(plan.outputs.size * sizeof(void*)));
    for (ssize_t i = 0; i < plan.outputs.size; ++i) {
        const auto [allocation, input] = plan.outputs.data[i];
        Object* output = input >= 0 ? shared(PyList_GetItem(tensors, input))
                                    : PyObject_CallObject(plan.allocate, allocation);
        if (output == nullptr) return nullptr;
        PyList_SetItem(outputs, i, output);
        out[i] = input >= 0 ? in[input] : address_of(output);
    }
    if (workspace == nullptr) {
        thread_local Workspace kept;
        workspace = kept.of_at_least(plan.workspace_bytes != nullptr ? plan.workspace_bytes(plan.sizes) : 0);
        if (workspace == nullptr) return PyErr_NoMemory();
    }
    if (plan.prepare != nullptr && prepared.memory == nullptr) {
        thread_local Workspace kept;
        prepared.memory = kept.of_at_least(plan.prepared_bytes);
        if (prepared.memory == nullptr) return PyErr_NoMemory();
    }
    in[plan.inputs.size] = static_cast<char*>(prepared.memory);
    void* thread = PyEval_SaveThread();
    if (plan.prepare != nullptr && !prepared.is_filled)
        plan.prepare(reinterpret_cast<void* const*>(in), prepared.memory, stream);
    const double start = plan.microseconds != nullptr ? microseconds_now() : 0;
    plan.run(reinterpret_cast<void* const*>(in), out, plan.sizes, workspace, stream);
    if (plan.microseconds != nullptr) *plan.microseconds = microseconds_now() - start;
    PyEval_RestoreThread(thread);
    return shared(outputs);
}

Object* declined() {
    PyErr_Clear();
    return shared(&_Py_NotImplementedStruct);
}

bool is_tensor(const Route& route, Object* object) {
    Object* type = object != nullptr ? type_of(object) : nullptr;
    return type == route.tensor_type || type == route.parameter_type;
}

/// Borrowed from the route; null if there is none.
Object* find_plan(const Route& route, Object* const* arguments) {
    const Reference key(PyTuple_New(2 * route.argument_count));
    for (ssize_t i = 0; key != nullptr && i < route.argument_count; ++i) {
        Object* shape = is_tensor(route, arguments[i]) ? PyObject_GetAttr(arguments[i], kShape) : nullptr;
        if (shape == nullptr) return nullptr;
        PyTuple_SetItem(key, 2 * i, shape);
        Object* strides = ask(arguments[i], kStride);
        if (strides == nullptr) return nullptr;
        PyTuple_SetItem(key, 2 * i + 1, strides);
    }
    return key != nullptr ? PyDict_GetItem(route.plans, key) : nullptr;
}

bool is_planned(const Plan& plan, ssize_t position, Object* tensor) {
    const auto& input = plan.inputs.data[position];
    return is(PyObject_GetAttr(tensor, kDtype), input.dtype) &&
           equals(PyObject_GetAttr(tensor, plan.device_attribute), plan.device) &&
           (position < plan.argument_count || (equals(PyObject_GetAttr(tensor, kShape), input.shape) &&
                                               equals(ask(tensor, kStride), input.strides)));
}

Object* serve(const Route& route, Object* model, Object* const* arguments) {
    if (type_of(model) != route.model_type || !all_hold(route.context) || !all_hold(route.state))
        return declined();
    Object* found = find_plan(route, arguments);
    if (found == nullptr) return declined();
    const Reference kept(shared(found));
    const auto& plan = first_as<Plan>(kept);
    const bool records_gradients = is(PyObject_CallNoArgs(route.is_grad_enabled), &_Py_TrueStruct);
    const Reference tensors(PyList_New(plan.inputs.size));
    if (tensors == nullptr) return nullptr;
    auto* addresses = static_cast<char**>(alloca((plan.inputs.size + 1) * sizeof(char*)));
    for (ssize_t i = 0; i < plan.inputs.size; ++i) {
        const Slot* slot = i < route.argument_count ? nullptr : &route.weights.data[i - route.argument_count];
        Object* tensor = slot != nullptr ? PyDict_GetItem(slot->store, slot->key) : arguments[i];
        if (!is_tensor(route, tensor) || !is_planned(plan, i, tensor)) return declined();
        if (records_gradients && !is(PyObject_GetAttr(tensor, kRequiresGrad), &_Py_FalseStruct))
            return declined();
        PyList_SetItem(tensors, i, shared(tensor));
        addresses[i] = address_of(tensor);
        if (addresses[i] == nullptr) return declined();
    }
    if (shares_wrongly(plan, addresses)) return declined();
    void* frozen = PyLong_AsVoidPtr(PyTuple_GetItem(kept, 2));
    const Reference outputs(
        plan.is_plain != 0 && is_runnable(plan, tensors, addresses)
            ? launch(plan, tensors, addresses, nullptr, nullptr, {frozen, frozen != nullptr})
            : PyObject_CallFunctionObjArgs(PyTuple_GetItem(kept, 1), model, static_cast<Object*>(tensors),
                                           nullptr));
    if (outputs == nullptr) return nullptr;
    if (route.arrange == nullptr) return shared(PyList_GetItem(outputs, 0));
    return PyObject_CallFunctionObjArgs(route.arrange, static_cast<Object*>(outputs), nullptr);
}

/// (model, forward's positional arguments): what `forward` returns, or NotImplemented.
Object* by_arguments(Object* self, Object* const* given, ssize_t) {
    const auto& route = first_as<Route>(self);
    if (PyTuple_Size(given[1]) != route.arguments.size) return declined();
    auto* tensors = static_cast<Object**>(alloca(route.arguments.size * sizeof(Object*)));
    ssize_t count = 0;
    for (ssize_t i = 0; i < route.arguments.size; ++i) {
        Object *argument = PyTuple_GetItem(given[1], i), *constant = route.arguments.data[i];
        if (constant == nullptr)
            tensors[count++] = argument;
        else if (type_of(argument) != type_of(constant) || !equals(shared(argument), constant))
            return declined();
    }
    return count == route.argument_count ? serve(route, given[0], tensors) : declined();
}

/// (model, *the tensors among forward's arguments): likewise.
Object* by_tensors(Object* self, Object* const* given, ssize_t count) {
    const auto& route = first_as<Route>(self);
    return count - 1 == route.argument_count ? serve(route, given[0], given + 1) : declined();
}

/// (model): whether it is as it was when the route was made.
Object* unchanged(Object* self, Object* const* given, ssize_t) {
    const auto& route = first_as<Route>(self);
    bool is_same = type_of(given[0]) == route.model_type && all_hold(route.state);
    for (const auto [store, key] : route.weights) {
        Object* weight = PyDict_GetItem(store, key);
        is_same &= weight != nullptr && weight != &_Py_NoneStruct;
    }
    PyErr_Clear();
    return shared(is_same ? &_Py_TrueStruct : &_Py_FalseStruct);
}

void find_addresses(const Plan& plan, Object* tensors, char** addresses) {
    for (ssize_t i = 0; i < plan.inputs.size; ++i) {
        addresses[i] = address_of(PyList_GetItem(tensors, i));
        PyErr_Clear();
    }
}

/// (a list of the inputs).
Object* has_wrong_sharing(Object* self, Object* const* given, ssize_t) {
    const auto& plan = first_as<Plan>(self);
    auto* addresses = static_cast<char**>(alloca(plan.inputs.size * sizeof(char*)));
    find_addresses(plan, given[0], addresses);
    return shared(shares_wrongly(plan, addresses) ? &_Py_TrueStruct : &_Py_FalseStruct);
}

/// (a list of dense inputs, the workspace, the stream, the prepared weights, whether those are filled): a
/// list of the outputs. None if an input must be copied first, or an index is out of bounds. On a CPU, each
/// address may be 0.
Object* run(Object* self, Object* const* given, ssize_t) {
    const auto& plan = first_as<Plan>(self);
    auto* addresses = static_cast<char**>(alloca((plan.inputs.size + 1) * sizeof(char*)));
    find_addresses(plan, given[0], addresses);
    if (!is_runnable(plan, given[0], addresses)) return shared(&_Py_NoneStruct);
    return launch(plan, given[0], addresses, PyLong_AsVoidPtr(given[1]), PyLong_AsVoidPtr(given[2]),
                  {PyLong_AsVoidPtr(given[3]), given[4] == &_Py_TrueStruct});
}

Method methods[] = {{"by_arguments", by_arguments, kFastCall, nullptr},
                    {"by_tensors", by_tensors, kFastCall, nullptr},
                    {"unchanged", unchanged, kFastCall, nullptr},
                    {"has_wrong_sharing", has_wrong_sharing, kFastCall, nullptr},
                    {"run", run, kFastCall, nullptr}};

}  // namespace

/// One of `methods`, for a tuple that starts with the address of a Route or a Plan, and keeps it alive.
extern "C" Object* bind_method(int method, Object* self) {
    return PyCFunction_NewEx(&methods[method], self, nullptr);
}
