cmake_minimum_required(VERSION 3.15)
project(consumer C)

find_package(timemory 3.3 REQUIRED COMPONENTS ${WANTED})

add_executable(consumer ../consumer.c)
target_link_libraries(consumer PRIVATE ${TARGET})
