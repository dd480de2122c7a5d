# What an operator project's host code calls, and the program that runs that code.
file(GLOB sources CONFIGURE_DEPENDS *.cpp tiling/*.cpp)
add_executable(evokernel-operator-host ${sources})
target_include_directories(evokernel-operator-host PRIVATE ${PROJECT_SOURCE_DIR} include ../include)
target_compile_options(evokernel-operator-host PRIVATE -O0)
target_link_libraries(evokernel-operator-host PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_link_options(evokernel-operator-host PRIVATE -rdynamic)
set_target_properties(evokernel-operator-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${EVOKERNEL_LIBEXEC})

file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${EVOKERNEL_SHARE}/operator-host SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/../../project/python ${EVOKERNEL_SHARE}/projects SYMBOLIC)

# What a binding is linked to in place of libtorch.
add_library(evokernel_torch_stand_in SHARED binding/channel.cpp binding/tensor.cpp)
target_include_directories(evokernel_torch_stand_in PRIVATE binding/include)
target_compile_options(evokernel_torch_stand_in PRIVATE -O0)
set_target_properties(evokernel_torch_stand_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${EVOKERNEL_LIBEXEC} NO_SONAME ON)
set_property(GLOBAL APPEND PROPERTY EVOKERNEL_EMULATOR_PROGRAMS evokernel-operator-host evokernel_torch_stand_in)

# What the framework does round a project's kernel is part of the emulator.
target_sources(evokernel_ascend_emu PRIVATE launch/project_launch.cpp)
target_include_directories(evokernel_ascend_emu PRIVATE launch/include)
