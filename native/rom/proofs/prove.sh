#!/bin/sh
# Usage: prove.sh PROOF [FAULT]
#
# Runs one proof, which must hold. With a fault from faults.tsv in the source, it must fail instead.
# The Makefile gives the rest:
#   STUBS     the functions whose contracts take their place. F=G gives F the contract G
#   LOOPS     not empty if the invariants of loops.h are used. Any other loop is unrolled in full
#   UNROLLED  a loop to unroll first, since it lies in one that has an invariant
#   DEFINES   any macros of its own
#   OPTIONS   for CBMC
#   CFLAGS, MOST_SECONDS and MOST_KIB
set -eu

proof=$1
fault=${2:-}
folder=build/$proof${fault:+-$fault}
log=$folder/log.txt
rm -rf "$folder"
mkdir -p "$folder"

give_up() {
    echo "FAILED  $proof${fault:+, with the fault $fault}: $1. See $log" >&2
    exit 1
}

ulimit -t "$MOST_SECONDS"
ulimit -v "$MOST_KIB" 2> /dev/null || true # macOS has no such limit

sources=build/src
if [ -n "$fault" ]; then
    sources=$folder/src
    DEFINES="$DEFINES -DWITH_FAULT"
    file=$(awk -F '\t' -v fault="$fault" '$1 == fault { print $2 }' faults.tsv)
    cp -R build/src "$folder/src"
    awk -v fault="$fault" -f plant.awk faults.tsv "build/src/$file" > "$folder/src/$file" 2> "$log" ||
        give_up "it could not be planted"
fi

# Most proofs share the program that the Makefile has compiled.
program=build/verifier.gb
if [ -n "$DEFINES" ]; then
    program="$DEFINES -I $sources everything.c"
fi

replacements=
for function in $STUBS; do
    replacements="$replacements --replace-calls ${function%=*}:${function#*=}_stub"
done
model=$folder/model.gb
{
    goto-cc $CFLAGS $program --function "${proof}_proof" -o "$model" &&
        goto-instrument $replacements --drop-unused-functions "$model" "$model" &&
        { [ -z "$UNROLLED" ] ||
            goto-instrument --unwindset "$UNROLLED" --unwinding-assertions "$model" "$model"; } &&
        { [ -z "$LOOPS" ] || goto-instrument --apply-loop-contracts "$model" "$model"; }
} >> "$log" 2>&1 || give_up "its model could not be made"

# Version 6 checks bounds, pointers, signed overflow, shifts and division by default. It also checks
# that each loop was unrolled far enough, and that each function that is called has a body.
status=0
cbmc "$model" --pointer-overflow-check --unwinding-assertions --slice-formula --verbosity 6 $OPTIONS \
    ${fault:+--stop-on-fail --stack-trace} >> "$log" 2>&1 || status=$?
rm -f "$folder"/*.gb

# 10 says that some assertion failed, which even in a proof that holds the "reachable" ones must.
case $status in
0 | 10) ;;
*) give_up "CBMC did not finish, within $MOST_SECONDS s and $MOST_KIB KiB" ;;
esac

if [ -n "$fault" ]; then
    [ "$status" = 10 ] || give_up "the proof missed it"
    echo "caught  $proof: $fault"
    exit
fi

if grep '^\[' "$log" | grep -v ' reachable: ' | grep -v ': SUCCESS$' | head -n 10 | grep . >&2; then
    give_up "it does not hold"
fi
if grep ' reachable: ' "$log" | grep -v ': FAILURE$' >&2 || ! grep -q ' reachable: ' "$log"; then
    give_up "its assumptions leave out a case that it must cover"
fi
echo "proved  $proof: $(grep -c ': SUCCESS$' "$log") checks"
