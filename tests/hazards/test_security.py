"""The rules under "Security" in docs/limits.md."""

import gzip
import os
import shutil
import stat
from pathlib import Path

import harness
import pytest
from hazards.processes import Steps, counts_in, mounted, names_in, profiles

pytestmark = pytest.mark.unsanitized("the rules do not depend on the build")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
STRANGER = 65534
TIMEM = harness.COMMAND.with_name("timem")
PLANTED = "another user's link"


@pytest.fixture
def steps(program, tmp_path):
    return Steps(program, tmp_path)


@pytest.fixture
def write_all_kinds(program, run, tmp_path):
    """Runs what writes files, with `out` for all of them, and returns those files and folders."""

    def write(env=None, **options):
        host, env = program("failing_host.c"), {"TIMEMORY_XML_OUTPUT": "on", **(env or {})}
        run(host, env=env, status=7, **options)
        sources = ["--trace", "--malloc", "--io", "--sample", "--interval", "1"]
        run(harness.COMMAND, "run", *sources, "--", host, env=env, status=7, **options)
        for name in ("json", "html", "pprof", "perfetto", "chrome", "hatchet", "xml", "cdash"):
            words = ["report", "out", "--format", name, "-o", f"out/reports/{name}"]
            run(harness.COMMAND, *words, env=env, **options)
        run(harness.COMMAND, "report", "out", "--write-files=out/again", env=env, **options)
        run(TIMEM, "-o", "out/timem", "--", "/bin/true", env=env, **options)
        written = [tmp_path / "out", *(tmp_path / "out").rglob("*")]
        assert {".tim", ".json", ".txt", ".xml"} <= {path.suffix for path in written}
        return written

    return write


@pytest.mark.parametrize("umask", [0o077, 0o002])
def test_files_follow_the_umask(write_all_kinds, umask):
    for path in write_all_kinds(umask=umask):
        usual = 0o777 if path.is_dir() else 0o666
        assert stat.S_IMODE(path.stat().st_mode) == usual & ~umask, path


def test_a_killed_profile_follows_the_umask(steps, tmp_path):
    steps.run("rows:a:1 kill", env={"TIMEMORY_LIVE_PATH": "live"}, status=-9, umask=0o077)
    assert [stat.S_IMODE(path.stat().st_mode) for path in profiles(tmp_path / "live")] == [0o600]


def test_only_our_variables_and_the_launchers_are_recorded(write_all_kinds, tmp_path):
    names = "API_TOKEN HOME PWD USER LOGNAME SHELL HOSTNAME SLURM_JWT OMPI_MCA_pw PMI_KEY".split()
    env = {name: f"/s3cret-{name}" for name in names}
    env |= {"TIMEMORY_PRECISION": "4", "SLURM_JOB_ID": "8675309"}
    for path in filter(os.path.isfile, write_all_kinds(env)):
        data = path.read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        assert b"s3cret" not in data and b"API_TOKEN" not in data, path
    metadata = harness.strict_json((tmp_path / "out/metadata.json").read_bytes())
    recorded = {item["key"] for item in metadata["timemory"]["metadata"]["environment"]}
    assert "TIMEMORY_PRECISION" in recorded
    assert {name for name in recorded if not name.startswith("TIMEMORY_")} == {"SLURM_JOB_ID"}


@pytest.fixture
def plant(tmp_path):
    """plant(name, to) makes a stranger's link in a folder like /tmp. Its target must not change."""
    tmp_path.chmod(0o777)  # without the sticky bit, so the kernel's own protection does not act
    victim = tmp_path / "victim"
    victim.mkdir()
    (victim / "file").write_text("precious")

    def make(name, to=""):
        link = tmp_path / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(victim / to)
        for part in (name, *Path(name).parents[:-1]):
            os.lchown(tmp_path / part, STRANGER, STRANGER)

    yield make
    assert names_in(victim) == ["file"] and (victim / "file").read_text() == "precious"


@needs_root
@pytest.mark.parametrize("name", ["out", "out/runs", "out/runs/job", "out/later", "live/runs"])
def test_a_link_in_place_of_a_folder(steps, plant, name):
    plant(name)
    env = {"RUN_ID": "job", "LIVE_PATH": "live", "OUTPUT_PREFIX": "later/"}
    done = steps.run("rows:a:1", env={f"TIMEMORY_{key}": text for key, text in env.items()})
    assert PLANTED in done.stderr


@needs_root
@pytest.mark.parametrize("to", ["file", "absent"])
def test_links_in_place_of_files(steps, plant, to):
    for name in ("wall.txt", "wall.json", "metadata.json", "runs/.lock"):
        plant(f"out/{name}", to)
    done = steps.run("rows:a:1")
    assert "a0" in (done.output / "wall.txt").read_text()
    plant("out/runs/job/.first", to)
    steps.run("rows:b:1", env={"TIMEMORY_RUN_ID": "job"})
    assert counts_in(done.output / "runs/job") == {"b0": 1}


@needs_root
def test_links_in_place_of_the_runners_notes(run, plant, tmp_path):
    plant("out/runs")
    assert PLANTED in run(harness.COMMAND, "run", "--", "true", status=2).stderr
    (tmp_path / "out/runs").unlink()
    # The shell's pid becomes the command's.
    script = """mkdir -p out/runs/job && link=out/runs/job/.notes-$(uname -n)-$$ &&
        ln -s "$PWD/victim" $link && chown -hR 65534 out && exec "$0" run -- true"""
    done = run("sh", "-c", script, harness.COMMAND, env={"TIMEMORY_RUN_ID": "job"}, status=2)
    assert PLANTED in done.stderr


@needs_root
def test_a_link_in_place_of_a_report(steps, run, plant):
    steps.run("rows:a:1")
    plant("report.txt", "file")
    plant("timem.json", "file")
    assert PLANTED in run(harness.COMMAND, "report", "out", "-o", "report.txt", status=2).stderr
    assert PLANTED in run(TIMEM, "-o", "timem", "--", "true", status=None).stderr


@needs_root
@pytest.mark.parametrize("start", ["..", "{tmp_path}"])
def test_a_planted_link_behind_the_users_own(steps, plant, tmp_path, start):
    plant("results")
    (tmp_path / "home").mkdir()
    (tmp_path / "home/own").symlink_to(f"{start.format(tmp_path=tmp_path)}/results")
    (tmp_path / "out").symlink_to("home/own/")
    assert PLANTED in steps.run("rows:a:1").stderr


@needs_root
def test_a_working_directory_that_a_stranger_made(steps, plant, tmp_path):
    done = steps.run("rows:a:1")
    plant("work/report.txt", "file")
    words = ["report", done.output, "-o", "report.txt"]
    assert PLANTED in harness.timemory(*words, cwd=tmp_path / "work").stderr.decode()


@pytest.fixture
def linked(tmp_path):
    """linked(*owners) makes scratch/project/link, with scratch like /tmp, and gives settings."""

    def make(*owners):
        (tmp_path / "scratch/project").mkdir(0o770, parents=True)
        (tmp_path / "scratch").chmod(0o1777)
        (tmp_path / "disk").mkdir()
        (tmp_path / "scratch/project/link").symlink_to("../../disk")
        for name, owner in zip(["", "project", "project/link"], owners, strict=True):
            os.lchown(tmp_path / "scratch" / name, owner, 0)
        return {"TIMEMORY_OUTPUT_PATH": "scratch/project/link/out"}

    return make


@needs_root
@pytest.mark.parametrize(
    "owners", [(0, 0, STRANGER), (70, 70, 70)], ids=["in a group's folder", "administrator"]
)
def test_links_that_no_stranger_could_make_are_followed(steps, linked, tmp_path, owners):
    assert steps.run("rows:a:1", env=linked(*owners)).stderr == ""
    assert counts_in(tmp_path / "disk/out") == {"a0": 1}


@needs_root
def test_an_administrators_link_in_a_user_namespace(program, run, linked, tmp_path):
    """As for an ordinary user's container, the administrator has no id inside."""
    with mounted(tmp_path / "probe", "tmpfs"):
        env = linked(70, 70, 70)
    command = ["unshare", "--map-root-user", program("files_steps.c"), "rows:a:1"]
    assert run(*command, env=env).stderr == ""
    assert counts_in(tmp_path / "disk/out") == {"a0": 1}


def test_a_loop_of_links_is_not_called_planted(steps, tmp_path):
    (tmp_path / "out").symlink_to("out")
    assert "Too many levels" in steps.run("rows:a:1").stderr


def test_the_users_own_link_is_followed(steps, tmp_path):
    tmp_path.chmod(0o777)
    (tmp_path / "scratch").mkdir()
    (tmp_path / "out").symlink_to("scratch")
    assert steps.run("rows:a:1").stderr == ""
    assert counts_in(tmp_path / "scratch") == {"a0": 1}


@needs_root
def test_a_link_in_node_local_memory(program, run, plant, tmp_path):
    """The test's own folder stands at /dev/shm, in a mount namespace."""
    with mounted(tmp_path / "remote", "ramfs"):
        (tmp_path / "shm").mkdir()
    script = """mount -t ramfs none remote && mount --bind shm /dev/shm &&
        ln -s "$PWD/victim/file" /dev/shm/timemory-job-$(uname -n)-$$-0.tim &&
        exec "$0" rows:a:1 kill"""
    env = {"TIMEMORY_RUN_ID": "job", "TIMEMORY_OUTPUT_PATH": "remote"}
    shell = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    run(*shell, program("files_steps.c"), env=env, status=-9)
    (mapped,) = (tmp_path / "shm").glob("*-1.tim")
    assert counts_in(mapped) == {"a0": 1}


@pytest.fixture
def privileged(program, tmp_path):
    """A set-gid program. The kernel tells it so just as it tells a set-uid one."""
    if os.geteuid() != 0 or os.statvfs(tmp_path).f_flag & os.ST_NOSUID:
        pytest.skip("only root can give a file away, on a file system that allows set-gid")
    if "NoNewPrivs:\t1" in Path("/proc/self/status").read_text():
        pytest.skip("this process and its children may gain no privileges")
    copy = shutil.copy(program("files_steps.c"), tmp_path / "host")
    os.chown(copy, 0, STRANGER)
    copy.chmod(0o2755)
    return copy


def test_a_set_uid_program_loads_nothing_that_its_user_names(privileged, program, run, tmp_path):
    source = tmp_path / "plugin.c"
    source.write_text(
        '#include <stdio.h>\n__attribute__((constructor)) void f(void) { puts("loaded"); }\n'
    )
    plugin = harness.compile_program(source, tmp_path / "plugin.so", ["-shared", "-fPIC"], [])
    (tmp_path / "settings.cfg").write_text("banner = on\n")
    env = {"PLUGINS": plugin, "CONFIG_FILE": tmp_path / "settings.cfg"}
    env = {f"TIMEMORY_{name}": value for name, value in env.items()}
    usual = run(program("files_steps.c"), "rows:a:1", env=env)
    assert "loaded" in usual.stdout and "timemory: started" in usual.stderr
    env |= {"TIMEMORY_OPENMP": "on", "TIMEMORY_OMPT_LIBRARY": plugin}
    done = run(privileged, "rows:a:1", env=env)
    assert "loaded" not in done.stdout and "timemory: started" not in done.stderr
    assert "a set-uid program loads no plug-ins" in done.stderr


def test_a_set_uid_programs_user_does_not_choose_its_files(privileged, run, tmp_path):
    env = {"LIVE_PATH": "live", "OUTPUT_PREFIX": "../up-", "TIME_OUTPUT": "on", "TIME_FORMAT": ".."}
    env |= {"RUN_ID": "../../../up"}
    done = run(privileged, "rows:a:1", env={f"TIMEMORY_{key}": text for key, text in env.items()})
    assert "TIMEMORY_OUTPUT_PATH is ignored in a set-uid program" in done.stderr
    assert names_in(tmp_path) == ["host", "timemory-output"]
    assert counts_in(tmp_path / "timemory-output") == {"a0": 1}
