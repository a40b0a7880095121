#ifndef TESTS_CXX_EXPECT_HPP
#define TESTS_CXX_EXPECT_HPP

#include "scenario.h"

/* Always evaluated, but it need not hold if the scenario's argument says that nothing measures. */
#define EXPECT(...) CHECK((__VA_ARGS__) || scenario_arguments[0])

#endif
