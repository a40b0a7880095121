import harness
import pytest
from counters import support


@pytest.fixture
def work(compiled):
    return compiled(support.WORK, *(support.WITH_SDE or ((), tuple(harness.LINK_SHARED))))


@pytest.fixture
def pretending(compiled):
    """The same program, on a processor that pretends to have counters."""
    support.require("page-faults")
    return compiled(support.WORK, ("-rdynamic", str(support.PRETEND)), tuple(harness.LINK_SHARED))
