import os
import shutil
import struct
import subprocess

import pytest

NEVER = 1 << 60


@pytest.fixture
def each_failure(program, run, tmp_path):
    """Yields a run without a failure, and then one for each. Each starts without an `out`.

    With `most`, only so many failures are tried, evenly spread, unless `make soak` asks for all.
    """
    shim = program("failing_calls.c", flags=["-shared", "-fPIC"], link=[])
    plan = tmp_path / "plan"

    def attempt(kind, first, last, command, env):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        plan.unlink(missing_ok=True)
        plan.write_bytes(struct.pack("4q", kind, first, last, 0))
        env = {**env, "LD_PRELOAD": shim, "FAILING_PLAN": plan}
        done = run(*command, env=env, status=None, stdin=subprocess.DEVNULL)
        print(f"calls {first} to {last} failed: status {done.status}\n{done.stderr[:600]}")
        return done

    def attempts(kind, *command, env=None, most=NEVER):
        yield attempt(kind, NEVER, NEVER, command, env or {})
        count = struct.unpack("4q", plan.read_bytes())[3]
        assert count > 0
        plans = [(first, last) for first in range(1, count + 1) for last in (first, NEVER)]
        step = 1 if "EVERY_FAILURE" in os.environ else -(-len(plans) // most) | 1
        for first, last in plans[step // 2 :: step]:
            yield attempt(kind, first, last, command, env or {})

    return attempts
