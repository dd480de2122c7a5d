# The Debian package, which `cpack` makes in the build folder.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The EvoKernel Workbench project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "turns a PyTorch operator into a verified, fast kernel")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A tensor compiler or a language model drafts and refines kernels for CPUs, CUDA
and Ascend NPUs. Each is checked against PyTorch, timed, and kept in git.
PyTorch is not in the package: `evokernel setup` installs it for one user.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# The libraries are worked out from the programs. The rest is what builds and confines kernels and PyTorch.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${EVOKERNEL_LIBEXEC})
set(depends "g++ (>= 4:12) | g++-12" binutils bubblewrap ca-certificates "python3 (>= 3.10)" python3-venv python3-dev)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-19 | clang-18 | clang-17 | clang-16, git, openssh-client")

if(EVOKERNEL_WINDOW)
    set(CPACK_PACKAGE_NAME evokernel)
    set(CPACK_DEBIAN_PACKAGE_CONFLICTS evokernel-cli)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS qt6-wayland)
    list(APPEND depends fonts-dejavu-core)
else()
    set(CPACK_PACKAGE_NAME evokernel-cli)
    set(CPACK_DEBIAN_PACKAGE_CONFLICTS evokernel)
endif()
set(CPACK_DEBIAN_PACKAGE_REPLACES ${CPACK_DEBIAN_PACKAGE_CONFLICTS})
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
