#include "settings/variables.h"

#include <unistd.h>

#include "base/label.h"
#include "os/lock.h"
#include "settings/describe.h"

struct variable {
    struct variable *next;
    const char *name;
    const char *value; /* NULL once it is unset */
    uint64_t last_seen;
};

/* Only grows, so that readers need no lock. */
static struct variable *variables;
static struct tim_labels texts;
static const char *stand_in;

const char *tim_settings_keep(struct tim_word text)
{
    tim_lock();
    struct tim_label *label = tim_labels_add(&texts, text.text, (size_t) text.length);
    tim_unlock();
    return label ? label->text : NULL;
}

static bool concerns_us(const char *entry)
{
    /* What launcher.c, paths.c and the Kokkos bundle look up. */
    static const char launcher[][40] = {
        "FLUX_JOB_ID=",
        "FLUX_JOB_SIZE=",
        "FLUX_TASK_RANK=",
        "MPI_LOCALNRANKS=",
        TIM_OPEN_MPI_KEY "=", /* NOLINT(bugprone-suspicious-missing-comma) */
        "PALS_APID=",
        "PMIX_NAMESPACE=",
        "KOKKOS_TIMEMORY_COMPONENTS=",
        "OMPI_COMM_WORLD_RANK=",
        "OMPI_COMM_WORLD_SIZE=",
        "PMI_RANK=",
        "PMI_SIZE=",
        "SLURM_JOB_ID=",
        "SLURM_STEP_ID=",
        "SLURM_PROCID=",
        "SLURM_STEP_NUM_TASKS=",
    };

    if (entry[0] == TIM_VARIABLE_PREFIX[0])
        return strncmp(entry, TIM_VARIABLE_PREFIX, strlen(TIM_VARIABLE_PREFIX)) == 0;
    for (size_t i = 0; i < TIM_COUNT_OF(launcher); i++)
        if (entry[0] == launcher[i][0] && strncmp(entry, launcher[i], strlen(launcher[i])) == 0)
            return true;
    return false;
}

static struct variable *find_or_add(const char *kept_name)
{
    struct variable **link = &variables;
    while (*link && (*link)->name != kept_name)
        link = &(*link)->next;
    struct variable *variable = *link;
    if (!variable && (variable = tim_arena_allocate(&texts.arena, sizeof *variable))) {
        variable->name = kept_name;
        TIM_PUBLISH(*link, variable);
    }
    return variable;
}

static void remember(const char *entry, uint64_t pass)
{
    const char *equals = strchr(entry, '=');
    if (!equals)
        return;
    const char *name = tim_settings_keep((struct tim_word){ entry, (int) (equals - entry) });
    struct variable *variable = name ? find_or_add(name) : NULL;
    if (!variable || variable->last_seen == pass) /* of two entries, getenv gives the first */
        return;
    variable->last_seen = pass;
    TIM_PUBLISH(variable->value, tim_settings_keep(tim_word_of(equals + 1)));
}

void tim_variables_take_from(const char *entries)
{
    stand_in = entries;
}

void tim_variables_refresh(void)
{
    static uint64_t pass;

    tim_lock();
    pass++;
    for (const char *entry = stand_in; entry && *entry; entry += strlen(entry) + 1)
        remember(entry, pass);
    for (char **entry = stand_in ? NULL : environ; entry && *entry; entry++)
        if (concerns_us(*entry))
            remember(*entry, pass);
    for (struct variable *variable = variables; variable; variable = variable->next)
        if (variable->last_seen != pass)
            TIM_PUBLISH(variable->value, NULL);
    tim_unlock();
}

bool tim_settings_next_variable(size_t *cursor, const char **name, const char **value)
{
    /* The cursor is the address of the variable that was visited last. */
    struct variable *variable = (struct variable *) *cursor;
    while ((variable = variable ? TIM_ACQUIRE(variable->next) : TIM_ACQUIRE(variables))) {
        *cursor = (size_t) variable;
        *name = variable->name;
        *value = TIM_ACQUIRE(variable->value);
        if (*value)
            return true;
    }
    return false;
}

const char *tim_variable(const char *name)
{
    const char *other;
    const char *value;
    for (size_t cursor = 0; tim_settings_next_variable(&cursor, &other, &value);)
        if (strcmp(other, name) == 0)
            return value;
    return NULL;
}
