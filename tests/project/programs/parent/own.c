#if defined(IN_PARENT) && (defined(_GNU_SOURCE) || defined(__OPTIMIZE__))
#error timemory has changed the flags of its parent
#endif

/* timemory's own warnings would refuse it. */
int without_prototype(void)
{
    return 1;
}
