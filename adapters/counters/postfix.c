#include "counters/postfix.h"

#include <stdlib.h>
#include <string.h>

#define DEEPEST 32

static double combine(char sign, double left, double right)
{
    return sign == '+'   ? left + right
           : sign == '-' ? left - right
           : sign == '*' ? left * right
           : right != 0  ? left / right
                         : 0;
}

bool tim_postfix_evaluate(const char *text, const double *terms, size_t count, double *result)
{
    double stack[DEEPEST];
    size_t depth = 0;
    while (*(text += strspn(text, "| "))) {
        if (strchr("+-*/", *text)) {
            if (depth-- < 2)
                return false;
            stack[depth - 1] = combine(*text++, stack[depth - 1], stack[depth]);
            continue;
        }
        bool is_term = *text == 'N';
        char *end;
        unsigned long number = strtoul(text + is_term, &end, 10);
        if (end == text + is_term || depth == DEEPEST || (is_term && number >= count))
            return false;
        stack[depth++] = is_term ? terms[number] : (double) number;
        text = end;
    }
    *result = depth == 1 ? stack[0] : 0;
    return depth == 1;
}
