# For musl-gcc on a system whose own libc is glibc. A system built on musl needs no such file.
set(CMAKE_C_COMPILER musl-gcc)

# It leaves out the index of the unwind tables, without which no stack can be walked.
foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT -Wl,--eh-frame-hdr)
endforeach()

# That compiler sees none of the system's headers, and of those only the kernel's suit it.
set(musl_root ${CMAKE_BINARY_DIR}/musl-root)
file(MAKE_DIRECTORY ${musl_root}/include)
foreach(name linux asm asm-generic)
    foreach(folder /usr/include /usr/include/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu)
        if(EXISTS ${folder}/${name})
            file(CREATE_LINK ${folder}/${name} ${musl_root}/include/${name} SYMBOLIC)
        endif()
    endforeach()
endforeach()
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${musl_root}/include)

list(APPEND CMAKE_FIND_ROOT_PATH ${musl_root})
foreach(kind INCLUDE LIBRARY PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
