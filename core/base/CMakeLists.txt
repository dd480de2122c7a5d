evokernel_library(base PUBLIC fmt::fmt Threads::Threads PRIVATE ICU::i18n ICU::uc OpenSSL::Crypto tomlplusplus::tomlplusplus)
