# cgsolve_add_library(NAME OBJECTS targets... [LINK libraries...])
# Makes the shared library NAME and the static NAME_static from object libraries. Both export the
# cgsolve_ names alone, so internal names need no prefix.
function(cgsolve_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "" "OBJECTS;LINK")
  list(TRANSFORM library_OBJECTS REPLACE "(.+)" "$<TARGET_OBJECTS:\\1>" OUTPUT_VARIABLE objects)

  # Beside clang, CMAKE_LINKER may be an lld that lacks the option below.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-prog-name=ld OUTPUT_VARIABLE ld
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(merged ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(
    OUTPUT ${merged}
    COMMAND ${ld} -r --force-group-allocation -o ${merged} ${objects}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=cgsolve_* ${merged}
    DEPENDS ${library_OBJECTS} ${objects}
    COMMAND_EXPAND_LISTS VERBATIM)
  add_library(${name}_static STATIC ${merged})
  add_library(${name} SHARED ${objects})
  target_link_options(${name} PRIVATE
                      LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)

  foreach(target ${name} ${name}_static)
    add_library(cgsolve::${target} ALIAS ${target})
    set_target_properties(${target} PROPERTIES
                          OUTPUT_NAME ${name} LINKER_LANGUAGE C
                          VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    target_include_directories(${target} INTERFACE
                               $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${target} PRIVATE ${library_LINK})
  endforeach()
endfunction()
