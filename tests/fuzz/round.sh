#!/bin/sh
# round.sh FOLDER CORPUS FLAGS TARGET...: runs the fuzzers in FOLDER one after the other.
folder=$1 corpus=$2 flags=$3
shift 3
passed=0 failed=0
for target; do
    path=$folder/$target
    mkdir -p "$path.$corpus"
    # shellcheck disable=SC2086
    if "$path" $flags -max_len=4096 -len_control=0 -timeout=60 -malloc_limit_mb=512 -reload=0 \
        -detect_leaks=0 -artifact_prefix="$path-" "$path.$corpus" >"$path.log" 2>&1; then
        echo "$target: $(grep '^Done' "$path.log")"
        passed=$((passed + 1))
    else
        grep -v -e '^#[0-9]' -e '^INFO' "$path.log" | head -n 40
        echo "$target failed; $path.log has the whole report"
        failed=$((failed + 1))
    fi
done
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
