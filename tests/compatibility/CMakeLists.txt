# Built against the frozen headers of release 1.0, and run with today's shared libraries.
cgsolve_add_test(compatibility SOURCES compatibility.c LIBRARIES cgsolve cgsolve_io)
target_include_directories(test-compatibility BEFORE PRIVATE 1.0)

# cgsolve_io as a later release will have it, with one more member in every sized struct.
foreach(header cgsolve.h cgsolve_io.h)
  set(original ${PROJECT_SOURCE_DIR}/include/${header})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
  file(READ ${original} text)
  string(REGEX REPLACE "(uint64_t size;[^}]*)}" "\\1    int64_t later_member;\n}" text "${text}")
  file(CONFIGURE OUTPUT grown/${header} CONTENT "${text}" @ONLY)
endforeach()
get_target_property(sources cgsolve_io_objects SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/src/io/)
add_library(cgsolve_io_grown STATIC ${sources})
target_include_directories(cgsolve_io_grown PRIVATE
                           ${CMAKE_CURRENT_BINARY_DIR}/grown ${PROJECT_SOURCE_DIR}/src)
target_compile_options(cgsolve_io_grown PRIVATE -O0) # to be quick
target_link_libraries(cgsolve_io_grown PRIVATE cgsolve_io_dependencies)
set_target_properties(cgsolve_io_grown PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # to be linted once

cgsolve_add_test(grown-structs SOURCES grown_structs.c LIBRARIES cgsolve cgsolve_io_grown)
target_include_directories(test-grown-structs BEFORE PRIVATE 1.0)
