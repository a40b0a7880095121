# Writes a list of the descriptors that a folder's sources define, so that adding one is a matter
# of one file. A definition is a line that starts `const struct <type> <name> =`, and each becomes
# a line `TIM_REGISTER(<name>)` of `list_file`.
function(timemory_generate_registry list_file type)
    set(entries "")
    foreach(source IN LISTS ARGN)
        file(STRINGS ${source} definitions REGEX "^const struct ${type} [a-z0-9_]+ =")
        string(REGEX MATCHALL "${type} [a-z0-9_]+ =" definitions "${definitions}")
        foreach(definition IN LISTS definitions)
            string(REGEX REPLACE "${type} ([a-z0-9_]+) =" "\\1" name "${definition}")
            string(APPEND entries "TIM_REGISTER(${name})\n")
        endforeach()
    endforeach()
    file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/${list_file} CONTENT "${entries}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()
