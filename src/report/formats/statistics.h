/* The distributions behind `timemory diff`. */
#ifndef TIM_REPORT_FORMATS_STATISTICS_H
#define TIM_REPORT_FORMATS_STATISTICS_H

#include <stddef.h>

/* The t that Student's distribution exceeds with this probability, which is below 0.1. */
double tim_student_critical(double tail, double degrees);

/* What a set of sample variances has in common, after Smyth (2004): a variance, and how many
 * degrees of freedom it is worth. */
struct tim_variance_prior {
    double variance;
    double degrees;
};

/* Each of the variances is positive, and has `degrees`. */
struct tim_variance_prior tim_variance_prior(const double *variances, size_t count, double degrees);

/* The ratio of a sample variance to the true one that only 1 % of samples exceed. */
double tim_unusual_variance_ratio(double degrees);

#endif
