# Builds and runs the examples, and runs the Python package's tests on this build's library.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples programs)

function(add_example name expected)
  add_test(NAME example.${name} COMMAND ${ARGN})
  set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}"
                       SKIP_REGULAR_EXPRESSION "needs a GPU")
endfunction()

add_example(c "converged: x = 1 2 3 4\n" minimal)
if(TARGET ranks)
  add_example(mpi "converged: u\\(1/2\\) = 1\\.0000" ${CGSOLVE_LAUNCH} 3 $<TARGET_FILE:ranks>)
endif()
if(TARGET band)
  add_example(fortran "converged: x = 1.0000 2.0000 3.0000 4.0000" band)
endif()
if(TARGET matrix_free)
  add_example(matrix_free "converged after [0-2]?. iterations, with u = 0\\.03820" matrix_free)
endif()
if(TARGET heat)
  add_example(heat "holds (500\\.00|499\\.99).. of the 500\\.0000" heat)
endif()

# The system's Python comes first, since scripts/test installs SciPy and pytest for that one.
find_program(CGSOLVE_PYTHON python3 HINTS /usr/bin)
set(with_package ${CMAKE_COMMAND} -E env CGSOLVE_LIBRARY=$<TARGET_FILE:cgsolve>
                 OMP_WAIT_POLICY=passive PYTHONPATH=${PROJECT_SOURCE_DIR}/python)
set(python ${with_package} ${CGSOLVE_PYTHON} -B)
add_example(python "info 0, peak 751\\.34\n.*converged, peak 751\\.34"
            ${python} ${PROJECT_SOURCE_DIR}/examples/diffusion.py)
add_test(NAME python COMMAND ${python} -m pytest -q -rs WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python example.python PROPERTIES
                     SKIP_REGULAR_EXPRESSION "No module named '?(pytest|numpy|scipy)")

if(CGSOLVE_HAS_MPI)
  add_test(NAME python.ranks WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${CGSOLVE_LAUNCH} 3 ${python} -m pytest -q -x python/tests/ranks.py)
  set_tests_properties(python.ranks PROPERTIES SKIP_REGULAR_EXPRESSION
                       "No module named '?(pytest|numpy|scipy|mpi4py);ImportError: cgsolve is built for")
endif()

# scripts/test makes this environment, which has PyTorch, JAX and a recent SciPy.
set(frameworks ${PROJECT_BINARY_DIR}/frameworks/bin/python)
if(EXISTS ${frameworks})
  add_example(inverse "to within [0-5]%"
              ${with_package} ${frameworks} -B ${PROJECT_SOURCE_DIR}/examples/inverse.py)
  add_test(NAME python.frameworks WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${with_package} ${frameworks} -B -m pytest -q -rs --ignore python/tests/hunt)
endif()
