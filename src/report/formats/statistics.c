#include "report/formats/statistics.h"

#include <math.h>

#define BISECTIONS 100
#define INTEGRATION_STEPS 2000
#define ASYMPTOTIC_FROM 10
#define NORMAL_AT_99_PERCENT 2.326

/* With t = sqrt(n) / tan(a), the tail is the integral of sin^(n - 1) from 0 to a, which is smooth
 * enough for Simpson's rule. */
static double student_tail(double t, double degrees)
{
    double step = atan(sqrt(degrees) / t) / INTEGRATION_STEPS, sum = 0;
    for (int i = 0; i <= INTEGRATION_STEPS; i++)
        sum += (i % INTEGRATION_STEPS == 0 ? 1 : i % 2 ? 4 : 2) * pow(sin(i * step), degrees - 1);
    return sum * step / 3 * exp(lgamma((degrees + 1) / 2) - lgamma(degrees / 2)) / sqrt(M_PI);
}

/* Where a falling function of positive numbers has this value. */
static double solve(double (*function)(double, double), double parameter, double value)
{
    double low = 1e-6, high = 1e15;
    for (int i = 0; i < BISECTIONS && high > low * (1 + 1e-9); i++) {
        double middle = sqrt(low * high);
        *(function(middle, parameter) > value ? &low : &high) = middle;
    }
    return high;
}

/* More degrees than this change nothing, but would need finer steps. */
double tim_student_critical(double tail, double degrees)
{
    return solve(student_tail, fmin(degrees, 2000), tail);
}

static double digamma(double x)
{
    return x < ASYMPTOTIC_FROM ? digamma(x + 1) - 1 / x
                               : log(x) - 1 / (2 * x) - 1 / (12 * x * x) + 1 / (120 * pow(x, 4));
}

static double trigamma(double x, double unused)
{
    return x < ASYMPTOTIC_FROM
               ? trigamma(x + 1, unused) + 1 / (x * x)
               : 1 / x + 1 / (2 * x * x) + 1 / (6 * pow(x, 3)) - 1 / (30 * pow(x, 5));
}

/* By how much the logarithm of a sample variance falls short, on average. */
static double bias(double degrees)
{
    return log(degrees / 2) - digamma(degrees / 2);
}

struct tim_variance_prior tim_variance_prior(const double *variances, size_t count, double degrees)
{
    if (count < 2)
        return (struct tim_variance_prior){ 0 };
    double mean = 0, spread = 0;
    for (size_t i = 0; i < count; i++)
        mean += log(variances[i]) / (double) count;
    for (size_t i = 0; i < count; i++)
        spread += pow(log(variances[i]) - mean, 2) / (double) (count - 1);
    double beyond_chance = spread - trigamma(degrees / 2, 0);
    double worth = beyond_chance > 0 ? 2 * solve(trigamma, 0, beyond_chance) : INFINITY;
    worth = fmin(worth, (double) (count - 1) * degrees);
    return (struct tim_variance_prior){ exp(mean + bias(degrees) - bias(worth)), worth };
}

/* Wilson and Hilferty's approximation of the chi-squared distribution. */
double tim_unusual_variance_ratio(double degrees)
{
    double spread = 2 / (9 * degrees);
    return pow(1 - spread + NORMAL_AT_99_PERCENT * sqrt(spread), 3);
}
