// Virtual functions of a library, called by a program that derives from its class.
#include <cstdio>

struct shape {
    virtual int corners() const;
    virtual int sides() const;
};

#ifdef LIBRARY
int shape::corners() const
{
    return 4;
}

int shape::sides() const
{
    return 5;
}
#else
struct triangle : shape {
    int sides() const override
    {
        return 3;
    }
};

int main()
{
    shape base;
    triangle derived;
    const shape *volatile shapes[] = { &base, &derived };
    for (const shape *each : shapes)
        std::printf("%d %d\n", each->corners(), each->sides());
}
#endif
