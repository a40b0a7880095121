"""For the scripts of these tests, which have only the standard library."""


def refuses(error, function, *arguments, **keywords):
    """The call must raise this error, or one of these. Returns its text."""
    try:
        function(*arguments, **keywords)
    except error as raised:
        return str(raised)
    raise AssertionError(f"{function}{arguments} did not raise {error}")
