"""The checks of `make test-gpu`, on the simulated GPU. This shows nothing about hardware."""

import sys

import harness
import pytest
from gpu import gpus

HARDWARE = gpus.HERE / "hardware"
RUNNER = [sys.executable, "-B", "-S", HARDWARE / "run.py", "--build", harness.BUILD, "--scratch=."]
PARTS = sorted(file.stem.removeprefix("check_") for file in HARDWARE.glob("check_*.py"))

pytestmark = pytest.mark.unsanitized("nvcc builds the programs")


@pytest.mark.parametrize("part", PARTS)
def test_checks_are_rehearsed(run, part):
    gpus.require_stand_ins()
    if part == "nvml" and not (gpus.STAND_INS / "libnvidia-ml.so.1").exists():
        pytest.skip("the build has no nvml.h")
    done = run(*RUNNER, "--rehearse", part, status=None, timeout=900)
    assert done.status == 0, done.stdout + done.stderr
    assert ": rehearsed\n" in done.stdout and ": pass\n" not in done.stdout


def test_a_failure_hides_no_other_check(run, tmp_path):
    gpus.require_stand_ins()
    (tmp_path / "check_broken.py").write_text("import no_such_module\n")
    (tmp_path / "check_mixed.py").write_text(
        "from frame import Skip, check\n"
        "@check(seconds=0.03)\n"
        "def hangs(gpu): gpu.run('sleep', 1000)\n"
        "@check()\n"
        "def ends_badly(gpu): gpu.run('sh', '-c', 'echo $((6 * 7)) causes >&2; exit 3')\n"
        "@check()\n"
        "def is_off(gpu): gpu.close(1.03, 1, 0.02, 'time')\n"
        "@check()\n"
        "def asserts(gpu): assert gpu.runs == 42\n"
        "@check()\n"
        "def cannot(gpu): raise Skip('no permission')\n"
        "@check()\n"
        "def works(gpu): gpu.overhead('thing', 100e-6, 102e-6)\n"
    )
    done = run(*RUNNER, "--rehearse", "--checks", tmp_path, status=1)
    rows = {
        line.split()[0]: " ".join(line.split()[1:])
        for line in done.stdout.splitlines()
        if line.strip()
    }
    for name, verdict, note in [
        ("broken", "FAIL", "No module named 'no_such_module'"),
        ("mixed.hangs", "FAIL", "no result within 0.3 s"),
        ("mixed.ends_badly", "FAIL", "sh: status 3: 42 causes"),
        ("mixed.is_off", "FAIL", "time +3.00 %"),
        ("mixed.asserts", "FAIL", "assert gpu.runs == 42"),
        ("mixed.cannot", "skip", "no permission"),
        ("mixed.works", "rehearsed", ""),
    ]:
        assert rows[name].startswith(verdict) and rows[name].endswith(note)
    assert rows["thing"] == "100.0 +2.00 +2.0"
    assert "42 causes" in done.stdout


@gpus.needs_no_driver
def test_it_fails_without_a_gpu(run):
    done = run("make", "-C", harness.REPOSITORY, "test-gpu", status=2)
    assert "FAILED, and nothing was checked: NVIDIA's driver is not found" in done.stderr


@pytest.mark.parametrize(("devices", "cause"), [(0, "finds no device"), (1, "Simulated GPU")])
def test_a_simulated_gpu_never_passes(simulate, devices, cause):
    done = simulate(*RUNNER, env={"SIM_GPU_DEVICES": devices}, status=1)
    assert "nothing was checked" in done.stderr and cause in done.stderr
