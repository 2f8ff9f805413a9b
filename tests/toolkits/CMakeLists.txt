foreach(case too-old rejects-every-gcc rejects-default-gcc)
  add_test(NAME toolkit.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/configure.sh ${case})
endforeach()

if(CGSOLVE_HAS_CUDA AND CMAKE_GENERATOR STREQUAL Ninja)
  add_test(NAME toolkit.fast-math COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fast-math.sh
                                          ${CMAKE_CUDA_COMPILER} ${CMAKE_CUDA_HOST_COMPILER})
endif()
