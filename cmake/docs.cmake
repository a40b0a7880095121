# The manual as HTML. With -P, this turns PAGE into OUTPUT.
if(NOT CMAKE_SCRIPT_MODE_FILE)
    find_program(TIMEMORY_CMARK cmark-gfm)
    timemory_require(BUILD_DOCS TIMEMORY_CMARK)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} docs/*)
    set(outputs "")
    foreach(file README.md ${files})
        string(REGEX REPLACE "\\.md$" .html output ${file})
        set(output ${PROJECT_BINARY_DIR}/html/${output})
        set(source ${PROJECT_SOURCE_DIR}/${file})
        if(file MATCHES "\\.md$")
            set(command -DCMARK=${TIMEMORY_CMARK} -DPAGE=${source} -DOUTPUT=${output} -P ${CMAKE_CURRENT_LIST_FILE})
        else()
            set(command -E copy ${source} ${output})
        endif()
        add_custom_command(OUTPUT ${output} COMMAND ${CMAKE_COMMAND} ${command}
            DEPENDS ${source} ${CMAKE_CURRENT_LIST_FILE} VERBATIM)
        list(APPEND outputs ${output})
    endforeach()
    add_custom_target(timemory-docs ALL DEPENDS ${outputs})
    install(DIRECTORY ${PROJECT_BINARY_DIR}/html DESTINATION ${CMAKE_INSTALL_DOCDIR} ${timemory_if_built})
    return()
endif()

execute_process(COMMAND ${CMARK} --extension table ${PAGE} OUTPUT_VARIABLE page RESULT_VARIABLE failed)
if(failed)
    message(FATAL_ERROR "${CMARK} cannot convert ${PAGE}")
endif()
string(REGEX REPLACE "(href=\"[^\":]*)\\.md([\"#])" "\\1.html\\2" page "${page}")

# Links name a heading as GitHub does.
string(REGEX MATCHALL "<h[1-6]>[^\n]*" headings "${page}")
foreach(heading IN LISTS headings)
    string(TOLOWER "${heading}" id)
    string(REGEX REPLACE "<[^>]*>|&[a-z]+;|[^a-z0-9_ -]" "" id "${id}")
    string(REPLACE " " "-" id "${id}")
    string(REGEX REPLACE "^(<h.)>" "\\1 id=\"${id}\">" named "${heading}")
    string(REPLACE "${heading}" "${named}" page "${page}")
endforeach()

get_filename_component(title ${PAGE} NAME_WE)
file(WRITE ${OUTPUT} "<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>timemory: ${title}</title>
<style>body { font-family: sans-serif; max-width: 60em; margin: auto } pre { overflow: auto }
table { border-collapse: collapse } td, th { border: 1px solid #ccc; padding: .3em }</style>\n${page}")
