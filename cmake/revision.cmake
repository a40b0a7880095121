# Writes revision.h, for a profile's metadata. `git archive` fills in these two; see .gitattributes.
set(git_DESCRIBE "$Format:%h$")
set(git_REVISION "$Format:%H$")

if(git_REVISION MATCHES Format)
    set(git_DESCRIBE unknown)
    set(git_REVISION unknown)
    find_package(Git QUIET)
    if(GIT_FOUND AND EXISTS ${PROJECT_SOURCE_DIR}/.git)
        execute_process(COMMAND ${GIT_EXECUTABLE} describe --tags --always OUTPUT_VARIABLE git_DESCRIBE
            WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
        execute_process(COMMAND ${GIT_EXECUTABLE} rev-parse HEAD OUTPUT_VARIABLE git_REVISION
            WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    endif()
endif()
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/revision.h CONTENT
    "#define TIM_GIT_DESCRIBE \"${git_DESCRIBE}\"\n#define TIM_GIT_REVISION \"${git_REVISION}\"\n")
