find_package(Threads REQUIRED)
add_library(cgsolve_thread_ranks STATIC thread_ranks.c)
target_include_directories(cgsolve_thread_ranks PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(cgsolve_thread_ranks PUBLIC Threads::Threads)
