#!/bin/sh
# Makes the manual pages and the shells' completions from what each command's --help says.
# Usage: AWK=PROGRAM generate.sh BIN-FOLDER OUTPUT-FOLDER VERSION
set -eu
here=$(cd "$(dirname "$0")" && pwd)
bin=$1 output=$2 version=$3
export LC_ALL=C COLUMNS=1000 NO_COLOR=1 PYTHONDONTWRITEBYTECODE=1
# The build must not depend on the settings or the plug-ins of whoever runs it.
unset $("$AWK" 'BEGIN { for (name in ENVIRON) if (name ~ /^TIMEM(ORY)?_/) print name }')
export HOME="$output"

rm -rf "$output"
mkdir -p "$output/help" "$output/man1" "$output/bash" "$output/zsh" "$output/fish"
cd "$output/help"

# `timemory avail` would load adapters that may be half written.
components=$("$AWK" '/^\| [a-z]/ { printf "%s ", $2 }' "$here/../../docs/reference-components.md")
if [ -x "$bin/timemory" ]; then
    "$bin/timemory" --help >timemory
    for name in $("$AWK" '/^Commands:/, /^$/ { if (/^ /) print $1 }' timemory); do
        "$bin/timemory" "$name" --help >"timemory $name"
    done
fi
for program in "$bin"/timem "$bin"/timem-* "$bin"/timemory-*; do
    # Python may be unable to load this build, as with a sanitizer in CFLAGS.
    if [ -x "$program" ] && ! "$program" --help >"${program##*/}"; then
        echo "No manual page or completion for ${program##*/}: it does not run here" >&2
        rm "${program##*/}"
    fi
done

for kind in man bash zsh fish; do
    "$AWK" -v here="$here" -v version="$version" -v components="${components% }" \
        -f "$here/help.awk" -f "$here/$kind.awk" ./*
done
touch "$output/done"
