"""What libtimemory itself has for Fortran, called from C."""


def test_labels_of_every_length_and_padding_are_told_apart(program, run):
    lengths = [*range(1, 27), 255, 256]
    done = run(program("padded.c"), *lengths)
    labels = [
        "a" * at + "b" + "a" * (length - at - 1) for length in lengths for at in range(length)
    ]
    assert done.counts() == {**dict.fromkeys([*labels, ""], 75), "(null)": 1, "shared": 1}
    assert done.stderr == ""


def test_underscore_aliases(program, run):
    done = run(program("padded.c"))
    rows = ["region", "region/begin", "region/get", "begin_types", "get_types", "create"]
    assert done.counts() == dict.fromkeys(rows, 1)
    assert done.counts("cpu_clock") == {"default": 1}
