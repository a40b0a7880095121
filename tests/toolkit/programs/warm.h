#ifndef TESTS_TOOLKIT_WARM_H
#define TESTS_TOOLKIT_WARM_H

/* More laps than a row needs before the inlined path takes over. */
#define WARM 100

#endif
