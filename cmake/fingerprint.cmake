# cmake -DOBJECTS=<file with a list> -DOUTPUT=<file>.c -P fingerprint.cmake
#
# Defines tim_fingerprint, a hash of object files. Unlike a version or a revision, it also changes
# with an option, a flag, the compiler and an edit that is not committed.
file(READ ${OBJECTS} objects)
set(hashes "")
foreach(object IN LISTS objects)
    file(SHA1 ${object} hash)
    string(APPEND hashes ${hash})
endforeach()
string(SHA1 hash "${hashes}")
file(WRITE ${OUTPUT} "const char tim_fingerprint[] = \"build ${hash}\";\n")
