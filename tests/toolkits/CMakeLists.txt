foreach(case too-old rejects-every-gcc rejects-default-gcc)
  add_test(NAME toolkit.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/configure.sh ${case})
endforeach()
