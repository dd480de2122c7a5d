#include "core/llm/keys.h"

#include <libsecret/secret.h>

#include <algorithm>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace evokernel::llm {
namespace {

constexpr const char* kAttribute = "variable";
const SecretSchema kSchema{
    "org.evokernel.ModelKey", SECRET_SCHEMA_NONE, {{kAttribute, SECRET_SCHEMA_ATTRIBUTE_STRING}}};

std::string from_environment(const std::string& variable) {
    return std::string(trim(environment_variable(variable.c_str())));
}

std::string from_keychain(const std::string& variable) {
    char* value =
        secret_password_lookup_sync(&kSchema, nullptr, nullptr, kAttribute, variable.c_str(), nullptr);
    std::string key = value == nullptr ? "" : value;
    secret_password_free(value);
    return key;
}

void check_form(const std::string& variable, std::string_view key) {
    if (std::ranges::any_of(key, [](unsigned char c) { return c <= ' ' || c >= 127; }))
        throw InputError("the key for {} has a space, a line break or a character outside ASCII", variable);
}

}  // namespace

KeySource key_source(const std::string& variable) {
    if (variable.empty()) return KeySource::None;
    if (!from_environment(variable).empty()) return KeySource::Environment;
    GList* items = secret_password_search_sync(&kSchema, SECRET_SEARCH_NONE, nullptr, nullptr, kAttribute,
                                               variable.c_str(), nullptr);
    const auto source = items == nullptr ? KeySource::None : KeySource::Keychain;
    g_list_free_full(items, g_object_unref);
    return source;
}

std::string find_key(const std::string& variable) {
    if (variable.empty()) return "";
    auto key = from_environment(variable);
    if (key.empty()) key = from_keychain(variable);
    check_form(variable, key);
    return key;
}

void store_key(const std::string& variable, std::string_view key) {
    if (key.empty()) throw InputError("no key came on standard input");
    check_form(variable, key);
    GError* error = nullptr;
    const auto label = "EvoKernel: " + variable;
    if (secret_password_store_sync(&kSchema, SECRET_COLLECTION_DEFAULT, label.c_str(),
                                   std::string(key).c_str(), nullptr, &error, kAttribute, variable.c_str(),
                                   nullptr) != 0)
        return;
    const std::string cause = error == nullptr ? "it stayed locked" : error->message;
    g_clear_error(&error);
    throw EnvironmentError("the system keychain cannot be used ({}). Set {} in the environment instead",
                           cause, variable);
}

}  // namespace evokernel::llm
