# Installed even without the package, so that it can tell `timemory run --python` what is missing.
set(folder timemory/python)
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${folder})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sitecustomize.py
    ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${folder}/sitecustomize.py SYMBOLIC)
install(FILES sitecustomize.py DESTINATION ${CMAKE_INSTALL_LIBDIR}/${folder})
