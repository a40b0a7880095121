"""Describes a build's ABI and names, for comparison with the baselines in abi/.

Ordinary builds have no debug information, so a library gives only its symbols. The types come from
a probe, compiled from the public headers, with a variable for each function, type and constant.
"""

import re
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import harness
from python.environments import output_of

BASELINES = Path(__file__).parent / "abi"
# The stubs are missing because test_package.py holds them equal to libtimemory.
LIBRARIES = {
    "libtimemory": "libtimemory.so",
    "libctimemory": "libctimemory.so",
    "libftimemory": "libftimemory.so",
    "jump": "libtimemory-jump.so",
    "compiler-instrument": "libtimemory-compiler-instrument.so",
    "mallocp": "libtimemory-mallocp.so",
    "mpip": "libtimemory-mpip.so",
    "ncclp": "libtimemory-ncclp.so",
    "ompt": "libtimemory-ompt.so",
}
PLAIN = ["--no-architecture", "--no-corpus-path", "--no-comp-dir-path", "--no-elf-needed"]
PLAIN += ["--no-show-locs", "--no-parameter-names", "--drop-undefined-syms"]
UNREAD = {"unstable.h", "disabled.h", "gotcha_macros.h"}  # the last two are parts of others
LENT = {"timemory_instance", "timemory_row", "timemory_figures"}  # programs get only pointers
# gfortran names its own helpers with three underscores.
UNPROMISED = re.compile(r"timemory_unstable|__gmon_start__|__timemory_MOD___|TIMEMORY_VERSION")


def described(binary):
    corpus = ElementTree.fromstring(output_of("abidw", *PLAIN, "--type-id-style", "hash", binary))
    for symbols in corpus.findall("*[elf-symbol]"):
        symbols[:] = [each for each in symbols if not UNPROMISED.match(each.get("name"))]
    return corpus


def symbols_of(library, folder):
    output_of("strip", "--strip-debug", "-o", folder / "stripped.so", library)
    return described(folder / "stripped.so")


def types_of(include, folder):
    headers = [path for path in sorted(include.glob("timemory/**/*.h")) if path.name not in UNREAD]
    source = "".join(f"#include <{header.relative_to(include)}>\n" for header in headers)
    compiler = ["gcc", f"-I{include}", "-D_GNU_SOURCE"]
    text = output_of(*compiler, "-E", "-P", "-dD", "-", input=source)
    code = re.sub(r"^#.*", "", text, flags=re.M)

    exported = re.findall(r"(\w+);", (harness.REPOSITORY / "src/api/exports.map").read_text())
    for name in sorted(set(exported) & set(re.findall(r"\w*timemory_\w+", code))):
        source += f"__typeof__({name}) *export_{name};\n"
    for kind, name in re.findall(r"\b(struct|union|enum) ((?i:timemory)_\w+)\s*{", code):
        source += f"{kind} {name} *type_{name};\n"
    for name, value in re.findall(r"^#define (TIMEMORY_\w+) ([-(]*\d[\w <|()]*)$", text, re.M):
        if not UNPROMISED.match(name):
            source += f"enum value_of_{name} {{ is_{name} = {value} }} constant_{name};\n"
    (folder / "probe.c").write_text(source)
    output_of(*compiler, "-g", "-shared", "-fPIC", "probe.c", "-o", "probe.so", cwd=folder)
    return described(folder / "probe.so")


def drop_appended_fields(corpus, baseline):
    """A struct may grow at its end if it starts with its own size, or the library makes it."""
    for old in baseline.iterfind(".//class-decl[data-member]"):
        if old.find("data-member/var-decl").get("name") != "size" and old.get("name") not in LENT:
            continue
        end = int(old.get("size-in-bits"))
        for new in corpus.iterfind(f".//class-decl[@name='{old.get('name')}'][data-member]"):
            if all(int(field.get("layout-offset-in-bits")) >= end for field in new[len(old) :]):
                if new[len(old) :]:
                    new.set("size-in-bits", str(end))
                del new[len(old) :]


def write(corpus, path):
    """With single quotes, without which abidiff does not recognize its own format."""
    ElementTree.indent(corpus, space="")
    path.write_text(ElementTree.tostring(corpus, encoding="unicode").replace('"', "'") + "\n")


def breaks(baseline, corpus, folder):
    """abidiff's account of all that is not an addition; empty if there is none."""
    drop_appended_fields(corpus, ElementTree.parse(baseline))
    write(corpus, folder / "new.abi")
    command = ["abidiff", "--no-default-suppression", "--no-added-syms", baseline, "new.abi"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    assert done.returncode & 3 == 0, done.stderr
    return done.stdout if done.returncode else ""


def flags_of(*command):
    """The options that its help lists."""
    text = output_of(harness.BUILD / "bin" / command[0], *command[1:], "--help")
    terms = re.findall(r"^(?: {2}| {6}(?=--))(-.*?)(?:  | [A-Z][a-z]|$)", text, re.M)
    return re.findall(r"(?<!\S)--?[A-Za-z][\w-]*(?![\w*-])", " ".join(terms))


def commands():
    """Each program, and each subcommand, as its words."""
    text = output_of(harness.COMMAND, "--help").split("Commands:")[1].split("\n\n")[0]
    programs = [(path.name,) for path in sorted(harness.COMMAND.parent.glob("timem*"))]
    return programs + [("timemory", name) for name in re.findall(r"^  (\w+)", text, re.M)]


def names():
    """What users type, by kind."""

    def listed(*options):
        table = output_of(harness.COMMAND, "avail", "--brief", "--columns", "0", *options)
        rows = [line for line in table.splitlines() if line.startswith("| ")]
        return re.findall(r"\w+", " ".join(rows[1:]))

    found = {"settings": listed("--settings"), "components": listed("--string")}
    found |= {" ".join(words): flags_of(*words) for words in commands()}
    return {kind: sorted(set(each)) for kind, each in found.items()}
