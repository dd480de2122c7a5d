# Installation. It follows what the build tree holds, so a new helper or data folder needs no line here.

file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/python.sh ${EVOKERNEL_SHARE}/python.sh SYMBOLIC)

add_custom_target(evokernel-programs COMMENT "Everything that is installed")
foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "UTILITY|INTERFACE")
        continue()
    endif()
    get_target_property(source ${target} SOURCE_DIR)
    get_target_property(program_folder ${target} RUNTIME_OUTPUT_DIRECTORY)
    get_target_property(library_folder ${target} LIBRARY_OUTPUT_DIRECTORY)
    if(program_folder STREQUAL EVOKERNEL_LIBEXEC OR library_folder STREQUAL EVOKERNEL_LIBEXEC)
        install(TARGETS ${target} DESTINATION libexec/evokernel)
        add_dependencies(evokernel-programs ${target})
        if(NOT type STREQUAL "EXECUTABLE")
            set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN)
        endif()
        continue() # a sanitizer's shadow memory would not fit the sandbox's limits
    endif()
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    if(type STREQUAL "EXECUTABLE" AND NOT source MATCHES "^tests")
        install(TARGETS ${target} DESTINATION bin)
        add_dependencies(evokernel-programs ${target})
    endif()
    if(EVOKERNEL_SANITIZERS)
        target_compile_options(${target} PRIVATE -fsanitize=${EVOKERNEL_SANITIZERS} -fno-sanitize-recover=all)
        target_link_options(${target} PRIVATE -fsanitize=${EVOKERNEL_SANITIZERS})
    endif()
endforeach()

install(CODE "set(build_tree [[${PROJECT_BINARY_DIR}]])")
install(SCRIPT install_data.cmake)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/evokernel)
install(FILES ${PROJECT_SOURCE_DIR}/docs/licences.md DESTINATION share/doc/evokernel RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/evokernel)

set(man_page ${CMAKE_CURRENT_BINARY_DIR}/evokernel.1.gz)
add_custom_command(OUTPUT ${man_page} DEPENDS evokernel evokernel.1.in man_page.cmake VERBATIM
                   COMMAND ${CMAKE_COMMAND} -Dprogram=$<TARGET_FILE:evokernel> -Dversion=${PROJECT_VERSION} -Doutput=${man_page}
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/man_page.cmake)
add_custom_target(evokernel-man-page ALL DEPENDS ${man_page})
add_dependencies(evokernel-programs evokernel-man-page)
install(FILES ${man_page} DESTINATION share/man/man1)

if(EVOKERNEL_WINDOW)
    install(FILES evokernel-workbench.desktop DESTINATION share/applications)
    install(FILES evokernel.svg DESTINATION share/icons/hicolor/scalable/apps)
endif()

include(debian.cmake)
