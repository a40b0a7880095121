#include "os/clock.h"

#define SECONDS_PER_DAY 86400

static int days_in_year(int year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 366 : 365;
}

void tim_clock_utc(int64_t epoch_ns, struct tm *out)
{
    int64_t seconds = TIM_MAX(epoch_ns, 0) / TIM_NS_PER_SECOND;
    int day = (int) (seconds / SECONDS_PER_DAY);
    int in_day = (int) (seconds % SECONDS_PER_DAY);
    *out = (struct tm){ .tm_hour = in_day / 3600,
                        .tm_min = in_day / 60 % 60,
                        .tm_sec = in_day % 60,
                        .tm_wday = (day + 4) % 7 /* the epoch was a Thursday */ };
    int year = 1970;
    for (; day >= days_in_year(year); year++)
        day -= days_in_year(year);
    out->tm_year = year - 1900;
    out->tm_yday = day;
    const int lengths[] = { 31, days_in_year(year) - 337, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    while (out->tm_mon < 11 && day >= lengths[out->tm_mon])
        day -= lengths[out->tm_mon++];
    out->tm_mday = day + 1;
}
