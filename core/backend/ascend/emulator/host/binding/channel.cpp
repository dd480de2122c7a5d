#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>

#include "stand_in/modules.h"

template class std::vector<evokernel_binding::Value>;

// A value is written as its kind and then, as that needs, a number, text in hexadecimal, or a count and the
// items.
namespace evokernel_binding {
namespace {

using Python = const char* (*)(const char*);
Python python = nullptr;

std::map<std::string, Offer>& offers() {
    static std::map<std::string, Offer> all;
    return all;
}

bool holds_text(const Value& value) {
    return value.kind == Value::Text || value.kind == Value::Type || value.kind == Value::Error;
}

void write(std::ostream& out, const Value& value) {
    out << static_cast<char>(value.kind) << ' ';
    if (holds_text(value)) {
        out << 'x' << std::hex << std::setfill('0');
        for (const unsigned char c : value.text) out << std::setw(2) << int{c};
    } else if (value.kind == Value::Float) {
        out << std::setprecision(17) << value.real;
    } else {
        out << (value.items.empty() ? value.whole : std::ssize(value.items));
    }
    out << std::dec << ' ';
    for (const auto& item : value.items) write(out, item);
}

Value read(std::istream& in) {
    char kind = 0;
    std::string word;
    in >> kind >> word;
    Value value{static_cast<Value::Kind>(kind)};
    if (holds_text(value)) {
        for (size_t at = 1; at < word.size(); at += 2)
            value.text += static_cast<char>(std::stoi(word.substr(at, 2), nullptr, 16));
        return value;
    }
    value.real = std::strtod(word.c_str(), nullptr);
    value.whole = std::strtoll(word.c_str(), nullptr, 10);
    while (value.kind == Value::List && std::ssize(value.items) < value.whole)
        value.items.push_back(read(in));
    return value;
}

std::string encoded(const Value& value) {
    std::ostringstream out;
    write(out, value);
    return out.str();
}

Value decoded(const char* text) {
    std::istringstream in(text);
    return read(in);
}

Value call_offer(const std::string& name, std::vector<Value> arguments, const std::vector<Value>& keywords) {
    const auto& offer = offers().at(name);
    const auto given = arguments.size() + keywords.size();
    size_t used = arguments.size();
    for (size_t index = arguments.size(); index < offer.names.size(); ++index) {
        const auto keyword = std::ranges::find(keywords, offer.names[index],
                                               [](const Value& pair) { return pair.items[0].text; });
        if (keyword == keywords.end() && !offer.defaults[index]) break;
        used += keyword == keywords.end() ? 0 : 1;
        arguments.push_back(keyword == keywords.end() ? *offer.defaults[index] : keyword->items[1]);
    }
    if (arguments.size() != offer.arity || used != given) {
        throw std::runtime_error("incompatible function arguments: " + name + " takes " +
                                 std::to_string(offer.arity) + ", and was given " + std::to_string(given));
    }
    return offer.call(arguments);
}

/// An empty request asks for the functions' names.
Value answer(const Value& request) {
    const auto& parts = request.items;
    if (!parts.empty()) return call_offer(parts[0].text, parts[1].items, parts[2].items);
    auto names = list_of({});
    for (const auto& [name, offer] : offers()) names.items.push_back(text_value(Value::Text, name));
    return names;
}

}  // namespace

Offer& add_offer(const std::string& name, std::size_t arity, const Offer::Call& call) {
    return offers()[name] = {arity, call};
}

void Offer::add_argument(const char* name, const std::optional<Value>& given) {
    names.emplace_back(name);
    defaults.push_back(given);
}

Value list_of(std::vector<Value> items) { return {.kind = Value::List, .items = std::move(items)}; }

Value text_value(Value::Kind kind, std::string_view text) {
    return {.kind = kind, .text = std::string(text)};
}

const Value& Value::as(Kind wanted) const {
    static const std::map<Kind, std::string> names{{None, "None"},     {Bool, "a bool"}, {Int, "an int"},
                                                   {Float, "a float"}, {Text, "a str"},  {Tensor, "a tensor"},
                                                   {Type, "a dtype"},  {List, "a list"}};
    const bool widens = (kind == Bool && wanted == Int) || ((kind == Bool || kind == Int) && wanted == Float);
    if (kind == wanted || widens) return *this;
    throw std::runtime_error("incompatible function arguments: " + names.at(kind) + " was given for " +
                             names.at(wanted));
}

Value call_python(const char* name, std::vector<Value> arguments) {
    if (python == nullptr)
        throw std::runtime_error("a tensor is used while the binding is still being loaded");
    arguments.insert(arguments.begin(), text_value(Value::Text, name));
    auto result = decoded(python(encoded(list_of(std::move(arguments))).c_str()));
    if (result.kind == Value::Error) throw std::runtime_error(result.text);
    return result;
}

extern "C" const char* evokernel_binding_call(const char* request, Python callback) {
    static std::string text;
    python = callback;
    try {
        text = encoded(answer(decoded(request)));
    } catch (const std::exception& error) {
        text = encoded(text_value(Value::Error, error.what()));
    }
    return text.c_str();
}

}  // namespace evokernel_binding
