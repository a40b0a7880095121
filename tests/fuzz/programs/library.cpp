// A seed for the readers of ELF files: loops, a jump table, tail calls, landing pads, and a frame
// that only an expression describes.
void other(char *buffer);
int counter;

struct Guard {
    ~Guard()
    {
        other(nullptr);
    }
};

int choose(int value)
{
    switch (value) {
    case 0:
        return counter++;
    case 1:
        other(nullptr);
        return 7;
    case 2:
        return counter * 3;
    case 3:
        return counter - 9;
    case 4:
        return counter ^ 5;
    default:
        return 0;
    }
}

void realigned(int size)
{
    alignas(64) char fixed[64];
    other(fixed);
    other(static_cast<char *>(__builtin_alloca(size)));
}

int guarded(int rounds)
{
    Guard guard;
    try {
        while (rounds-- > 0)
            realigned(rounds);
    } catch (int code) {
        return code;
    }
    return choose(rounds);
}

void jumps_on()
{
    other(nullptr);
}
