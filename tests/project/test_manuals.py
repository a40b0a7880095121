"""The installed manual pages and completions, read by man and by each shell."""

import os
import re
import shutil
import subprocess

import harness
import pytest
from project import promises
from python.environments import output_of

pytestmark = pytest.mark.unsanitized("such a build makes no manual pages")


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"there is no {tool}")


@pytest.fixture(scope="module")
def flags():
    return {words: set(promises.flags_of(*words)) for words in promises.commands()}


def test_help_lists_each_option_of_the_tables(flags):
    tables = {
        path.stem.removesuffix("_options"): re.findall(
            r'{ "([\w-]+)", \w+_argument', path.read_text()
        )
        for path in (harness.REPOSITORY / "src/cli").glob("*.c")
    }
    unlisted = {
        f"{name} --{option}"
        for name, options in tables.items()
        for option in options
        if f"--{option}" not in flags.get(("timemory", name), {f"--{option}"})
    }
    assert len(tables["diff"]) > 5
    assert unlisted == set()


@needs("man")
def test_each_command_has_a_page_with_all_of_its_options(prefix, flags):
    settings = {"MANPATH": prefix / "share/man", "MANWIDTH": 80, "LC_ALL": "C.UTF-8"}
    wanted = {"-".join(words): listed for words, listed in flags.items()}
    assert {path.stem for path in (prefix / "share/man/man1").iterdir()} == set(wanted)
    for page, listed in wanted.items():
        command = ["man", "--warnings=w", "1", page]
        done = subprocess.run(
            command, env=harness.environment(settings), capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, ""), page
        assert re.search(rf"^NAME\n +{page} \S \w+ \w+", done.stdout, re.M), page
        assert listed and listed <= set(re.findall(r"-[\w-]+", done.stdout)), page
    assert "timemory-instrument(1)" in output_of("man", "timemory", "run", env=settings)


# Each prints what it offers for each of its arguments, and then a line with a dot.
BASH = r"""
for line; do
    read -ra COMP_WORDS <<<"${line}_"
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    COMP_WORDS[-1]=${COMP_WORDS[-1]%_}
    source "$SHARE/bash-completion/completions/$COMP_WORDS"
    read -r _ _ _ _ completer _ < <(complete -p "$COMP_WORDS")
    "$completer" "$COMP_WORDS" "${COMP_WORDS[-1]}"
    printf '%s\n' "${COMPREPLY[@]}" .
done"""
FISH = r"""
set fish_complete_path $SHARE/fish/vendor_completions.d
for line in $argv
    complete --do-complete $line | cut -f1
    echo .
end"""
# zsh completes only in its line editor, so a second one runs on a terminal.
ZSH = r"""
cat >.zshrc <<'END'
fpath=($SHARE/zsh/site-functions $fpath)
autoload compinit && compinit -u -D
compadd() {
    local -a found
    [[ " $* " == *" -"[ODA]" "* ]] || builtin compadd -O found "$@"
    print -rl -- $IPREFIX${^found} >>offers
    builtin compadd "$@"
}
zle -C offer complete-word _main_complete
offer_all() {
    local line
    for line in "${(@f)$(<lines)}"; do
        BUFFER=$line CURSOR=$#line
        zle offer
        print . >>offers
    done
    exit
}
unsetopt auto_list auto_menu
zle -N zle-line-init offer_all
END
print -rl -- "$@" >lines
zmodload zsh/zpty
zpty inner 'ZDOTDIR=. TERM=vt100 zsh -d -i'
while zpty -r inner line; do :; done
cat offers"""
SHELLS = {
    "bash": ["bash", "-c", BASH, "bash"],
    "zsh": ["zsh", "-f", "-c", ZSH, "zsh"],
    "fish": ["fish", "--no-config", "-c", FISH, "--"],
}
OFFERS = {
    "timemory ru": {"run", "runs"},
    "timemory report --format h": {"html", "hatchet"},
    "timemory report x.tim --by ": {"thread", "process", "rank"},
    "timemory diff --color a": {"auto", "always"},
    "timemory run -c wall_clock,peak_r": {"wall_clock,peak_rss"},
    "timemory run --malloc timemory-ava": {"timemory-avail"},
    "timemory run -o out -- timemory-ava": {"timemory-avail"},
    "timemory-run --mode ": {"trace", "region"},
    "timem --sample-f": {"--sample-freq"},
}


@pytest.mark.parametrize("shell", [pytest.param(name, marks=needs(name)) for name in SHELLS])
def test_completion(prefix, flags, tmp_path, shell):
    wanted = OFFERS | {
        f"{' '.join(words)} --": {flag for flag in listed if flag.startswith("--")}
        for words, listed in flags.items()
    }
    settings = {"SHARE": prefix / "share", "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
    settings["HOME"] = tmp_path
    text = output_of(*SHELLS[shell], *wanted, cwd=tmp_path, env=settings, timeout=600)
    offers = [set(part.split()) for part in re.split(r"^\.\n", text, flags=re.M)[:-1]]
    assert dict(zip(wanted, offers, strict=True)) == wanted
