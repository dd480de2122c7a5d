file(GLOB sources CONFIGURE_DEPENDS *.cpp checks/*.cpp cube/*.cpp library/*.cpp vector/*.cpp)
add_library(evokernel_ascend_emu SHARED ${sources})
target_include_directories(evokernel_ascend_emu PRIVATE ${PROJECT_SOURCE_DIR} include)
# Frame pointers lead from a finding back to the kernel's line.
target_compile_options(evokernel_ascend_emu PRIVATE -O3 -fno-math-errno -fno-trapping-math -ffp-contract=off
                       -fno-semantic-interposition -fno-omit-frame-pointer)
target_link_options(evokernel_ascend_emu PRIVATE -Wl,-Bsymbolic)
target_link_libraries(evokernel_ascend_emu PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(evokernel_ascend_emu PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${EVOKERNEL_LIBEXEC})
set_property(GLOBAL APPEND PROPERTY EVOKERNEL_EMULATOR_PROGRAMS evokernel_ascend_emu)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include ${EVOKERNEL_SHARE}/emulator SYMBOLIC)
