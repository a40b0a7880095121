/* The C++ interface: timemory 3.3's everyday spellings, as a C++14 layer over the C interface,
 * which comes with it. */
#ifndef TIMEMORY_TIMEMORY_HPP
#define TIMEMORY_TIMEMORY_HPP

#include "timemory/api.hpp"
#include "timemory/cxx/gotcha.hpp"
#include "timemory/cxx/markers.hpp"
#include "timemory/cxx/process.hpp"
#include "timemory/cxx/sampler.hpp"
#include "timemory/timemory.h"

#endif
