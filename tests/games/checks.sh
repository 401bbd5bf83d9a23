# Sourced by the test scripts, from the project's root. It moves to a scratch folder that has a copy
# of sql/.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R sql "$scratch"
cd "$scratch" || exit 1
passed=0
failed=0

# expect WHAT ACTUAL PATTERN
expect() {
    case $2 in
    $3) passed=$((passed + 1)) ;;
    *)
        failed=$((failed + 1))
        printf '%s: expected\n%s\nbut got\n%s\n\n' "$1" "$3" "$2"
        ;;
    esac
}

as_windows_saves() {
    printf '\357\273\277'
    awk '{ printf "%s\r\n", $0 }'
}

finish() {
    echo "$passed passed, $failed failed"
    [ "$failed" -eq 0 ]
}
