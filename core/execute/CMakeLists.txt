file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(evokernel_execute STATIC ${sources})
add_library(evokernel::execute ALIAS evokernel_execute)
target_link_libraries(evokernel_execute PUBLIC evokernel::domain)

add_executable(evokernel-confine confine/main.cpp confine/landlock.cpp confine/system_calls.cpp)
target_include_directories(evokernel-confine PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(evokernel-confine PRIVATE PkgConfig::SECCOMP)
target_link_options(evokernel-confine PRIVATE ${EVOKERNEL_QUICK_START})
set_target_properties(evokernel-confine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${EVOKERNEL_LIBEXEC})
add_dependencies(evokernel_execute evokernel-confine)

# Reaching other machines, which a worker never does.
file(GLOB sources CONFIGURE_DEPENDS remote/*.cpp)
add_library(evokernel_remote STATIC ${sources})
add_library(evokernel::remote ALIAS evokernel_remote)
target_link_libraries(evokernel_remote PUBLIC evokernel::execute PRIVATE tomlplusplus::tomlplusplus)
