/* A hot spot spreads over a square plate: the heat equation by the Crank-Nicolson method, with a
 * conjugate-gradient solve for each time step, on a team of threads. The result is checked against
 * the exact solution.
 *
 *     ./heat [POINTS_PER_SIDE [THREADS]]
 *     timemory report timemory-heat-output
 */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include <timemory/timemory.h>

#define STEPS 50
#define START_TIME 0.001 /* the spot is what a point of heat has become by then */
#define END_TIME 0.003   /* before the heat reaches the cold edges */
#define TOLERANCE 1e-10  /* of each solve, relative to its first residual */
#define MOST_THREADS 64

/* Each step solves (1 - cL) u' = (1 + cL) u, where L is the five-point Laplacian. */
struct plate {
    int side; /* the outermost points stay at zero */
    double c;
    double time;
    double alpha, beta; /* the scalars of the current iteration */
    double *u, *residual, *direction, *product;
};

/* A loop over some of the plate's rows. Returns its part of a sum, or 0. */
typedef double kernel(struct plate *plate, int first_row, int end_row);

/* ---- A team of threads, of which the main thread is member 0 ---- */

static struct {
    int size;
    pthread_barrier_t barrier;
    kernel *work; /* NULL sends the workers home */
    struct plate *plate;
    struct member {
        pthread_t thread;
        double sum;
    } members[MOST_THREADS];
} team;

static void do_share(struct member *member)
{
    int index = (int) (member - team.members), rows = team.plate->side - 2;
    member->sum =
        team.work(team.plate, 1 + rows * index / team.size, 1 + rows * (index + 1) / team.size);
}

static void *serve(void *member)
{
    for (;;) {
        pthread_barrier_wait(&team.barrier);
        if (!team.work)
            return NULL;
        do_share(member);
        pthread_barrier_wait(&team.barrier);
    }
}

/* Regions can be begun and ended by name. */
static void wait_for_team(void)
{
    timemory_push_region("wait for team");
    pthread_barrier_wait(&team.barrier);
    timemory_pop_region("wait for team");
}

/* The regions that workers open in `work` appear under the caller's open region. */
static double in_parallel(kernel *work)
{
    team.work = work;
    wait_for_team();
    do_share(&team.members[0]);
    wait_for_team();

    double sum = 0;
    for (int i = 0; i < team.size; i++)
        sum += team.members[i].sum;
    return sum;
}

static void start_team(struct plate *plate, int size)
{
    team.plate = plate;
    team.size = size;
    pthread_barrier_init(&team.barrier, NULL, (unsigned) size);
    for (int i = 1; i < size; i++) {
        if (pthread_create(&team.members[i].thread, NULL, serve, &team.members[i]) != 0) {
            fputs("heat: cannot start a thread\n", stderr);
            exit(1);
        }
    }
}

static void dismiss_team(void)
{
    team.work = NULL;
    pthread_barrier_wait(&team.barrier);
    for (int i = 1; i < team.size; i++)
        pthread_join(team.members[i].thread, NULL);
    pthread_barrier_destroy(&team.barrier);
}

/* ---- The kernels. TIMEMORY_REGION measures until the end of its block. ---- */

static inline int first_in(const struct plate *plate, int row)
{
    return row * plate->side + 1;
}

static inline int last_in(const struct plate *plate, int row)
{
    return (row + 1) * plate->side - 2;
}

static double exact(const struct plate *plate, int i)
{
    int row = i / plate->side, column = i % plate->side;
    double x = column / (plate->side - 1.0) - 0.5, y = row / (plate->side - 1.0) - 0.5;
    return START_TIME / plate->time * exp(-(x * x + y * y) / (4 * plate->time));
}

static inline double laplacian(const double *field, int i, int side)
{
    return field[i - 1] + field[i + 1] + field[i - side] + field[i + side] - 4 * field[i];
}

static double heat_the_spot(struct plate *plate, int first_row, int end_row)
{
    TIMEMORY_REGION("initial state");
    for (int row = first_row; row < end_row; row++) {
        for (int i = first_in(plate, row); i <= last_in(plate, row); i++)
            plate->u[i] = exact(plate, i);
    }
    return 0;
}

/* With the old temperatures as the first guess, the residual is 2cLu. */
static double begin_solve(struct plate *plate, int first_row, int end_row)
{
    TIMEMORY_REGION("residual");
    double norm = 0;
    for (int row = first_row; row < end_row; row++) {
        for (int i = first_in(plate, row); i <= last_in(plate, row); i++) {
            double residual = 2 * plate->c * laplacian(plate->u, i, plate->side);
            plate->residual[i] = plate->direction[i] = residual;
            norm += residual * residual;
        }
    }
    return norm;
}

static double apply_stencil(struct plate *plate, int first_row, int end_row)
{
    TIMEMORY_REGION("stencil");
    const double *direction = plate->direction;
    double curvature = 0;
    for (int row = first_row; row < end_row; row++) {
        for (int i = first_in(plate, row); i <= last_in(plate, row); i++) {
            plate->product[i] = direction[i] - plate->c * laplacian(direction, i, plate->side);
            curvature += direction[i] * plate->product[i];
        }
    }
    return curvature;
}

static double update_solution(struct plate *plate, int first_row, int end_row)
{
    TIMEMORY_REGION("update");
    double norm = 0;
    for (int row = first_row; row < end_row; row++) {
        for (int i = first_in(plate, row); i <= last_in(plate, row); i++) {
            plate->u[i] += plate->alpha * plate->direction[i];
            plate->residual[i] -= plate->alpha * plate->product[i];
            norm += plate->residual[i] * plate->residual[i];
        }
    }
    return norm;
}

static double turn_direction(struct plate *plate, int first_row, int end_row)
{
    TIMEMORY_REGION("new direction");
    for (int row = first_row; row < end_row; row++) {
        for (int i = first_in(plate, row); i <= last_in(plate, row); i++)
            plate->direction[i] = plate->residual[i] + plate->beta * plate->direction[i];
    }
    return 0;
}

static double square_errors(struct plate *plate, int first_row, int end_row)
{
    TIMEMORY_REGION("compare");
    double sum = 0;
    for (int row = first_row; row < end_row; row++) {
        for (int i = first_in(plate, row); i <= last_in(plate, row); i++) {
            double error = plate->u[i] - exact(plate, i);
            sum += error * error;
        }
    }
    return sum;
}

/* ---- The solver ---- */

/* Returns the number of iterations. */
static int advance(struct plate *plate, double step)
{
    TIMEMORY_REGION("time step");
    int iterations = 0;
    double norm = in_parallel(begin_solve);
    for (double goal = norm * TOLERANCE * TOLERANCE; norm > goal; iterations++) {
        TIMEMORY_REGION("CG iteration");
        plate->alpha = norm / in_parallel(apply_stencil);
        double new_norm = in_parallel(update_solution);
        plate->beta = new_norm / norm;
        in_parallel(turn_direction);
        norm = new_norm;
    }
    plate->time += step;
    return iterations;
}

static double *new_field(int side)
{
    double *field = calloc((size_t) side * side, sizeof *field);
    if (!field) {
        fputs("heat: out of memory\n", stderr);
        exit(1);
    }
    return field;
}

int main(int argc, char **argv)
{
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : 400;
    long threads = argc > 2 ? strtol(argv[2], NULL, 10) : 4;
    if (argc > 3 || side < 32 || side > 20000 || threads < 1 || threads > MOST_THREADS) {
        fputs("usage: heat [POINTS_PER_SIDE (32 to 20000) [THREADS (1 to 64)]]\n", stderr);
        return 2;
    }
    timemory_init_library(argc, argv);

    timemory_push_region("set up");
    double spacing = 1.0 / (double) (side - 1), step = (END_TIME - START_TIME) / STEPS;
    struct plate plate = {
        .side = (int) side,
        .c = step / (2 * spacing * spacing),
        .time = START_TIME,
        .u = new_field((int) side),
        .residual = new_field((int) side),
        .direction = new_field((int) side),
        .product = new_field((int) side),
    };
    start_team(&plate, (int) threads);
    in_parallel(heat_the_spot);
    timemory_pop_region("set up");

    int iterations = 0;
    for (int i = 0; i < STEPS; i++)
        iterations += advance(&plate, step);

    timemory_push_region("check");
    double error = sqrt(in_parallel(square_errors)) * spacing;
    timemory_pop_region("check");

    dismiss_team();
    free(plate.u);
    free(plate.residual);
    free(plate.direction);
    free(plate.product);

    /* The method is of second order in both space and time. */
    double allowed = 2 * spacing * spacing + 2000 * step * step;
    printf("%ld x %ld points, %d steps, %d iterations: RMS error %.1e, %s\n", side, side, STEPS,
           iterations, error, error < allowed ? "as expected" : "TOO LARGE");
    timemory_finalize_library();
    return error < allowed ? 0 : 1;
}
