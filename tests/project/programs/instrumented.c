static int twice(int value)
{
    return 2 * value;
}

int main(void)
{
    return twice(twice(0));
}
