# planted_faults.sh PYTHON: breaks each rule in a copy of the sources, and expects check_layout.py
# to name the fault.
set -eu
python=$1
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
mkdir "$copy/docs"
cp -R src ext "$copy"
cp docs/architecture.md "$copy/docs"

# expect FILE LINE WORDS: adds a file with that line, and then removes it again.
expect() {
    mkdir -p "$copy/$(dirname "$1")"
    printf '%s\n' "$2" > "$copy/$1"
    if said=$("$python" tests/layout/check_layout.py "$copy"); then
        echo "check_layout.py missed this line in $1: $2"
        exit 1
    fi
    case $said in
    *"$3"*) rm "$copy/$1" ;;
    *) echo "check_layout.py should have said \"$3\", and said: $said" && exit 1 ;;
    esac
}

"$python" tests/layout/check_layout.py "$copy"
expect ext/connection/planted.c '#include "host/host.h"' "ext/host is above ext/connection"
expect src/store/planted.c '#include "../world/world.h"' "src/world is above src/store"
expect src/query/planted.c 'return world->catalog->end;' "without including world/catalog.h"
expect src/query/planted.c 'return page->count;' "page->count"
expect src/query/planted.c 'return slots->group[0];' "group["
expect src/query/planted.c 'return sqe_page_position(p, 0);' "sqe_page_position"
expect src/planted/planted.c '' "src/planted is missing from the picture"
