#include "report/formats/statistics.h"

#include <math.h>

#define BISECTIONS 100
#define FRACTION_TERMS 100
#define ASYMPTOTIC_FROM 10
#define NORMAL_AT_99_PERCENT 2.326

/* Half the regularized incomplete beta function, as a continued fraction from its far end. It
 * converges slowly for a t below 1, which is never a critical value. */
static double student_tail(double t, double degrees)
{
    double a = degrees / 2, x = degrees / (degrees + t * t), fraction = 1;
    if (t < 1)
        return 0.5;
    for (int m = FRACTION_TERMS; m > 0; m--) {
        fraction = 1 + m * (0.5 - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / fraction;
        fraction =
            1 - (a + m - 1) * (a + m - 0.5) * x / ((a + 2 * m - 2) * (a + 2 * m - 1)) / fraction;
    }
    return exp(a * log(x) + lgamma(a + 0.5) - lgamma(a)) * sqrt((1 - x) / M_PI) / degrees /
           fraction;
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

/* More degrees than this change nothing, but would need more terms. */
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
