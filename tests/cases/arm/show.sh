# Reads expressions, one a line, each after a label. Shows what each selects and its assembly, which
# must assemble. The arguments go to rewrite.
show() {
  while read -r label expression; do
    rewrite --rules arm "$@" -e "$expression" -o out.s || return
    llvm-mc-19 -triple=armv7-linux-gnueabihf -filetype=obj out.s -o out.o || return
    echo "$label $expression"
    echo "  $(rewrite --rules arm "$@" --emit expr -e "$expression" | grep -oE '\(([A-Z][A-Za-z0-9_]+)' | tr -d '(' | xargs):" \
      "$(sed -n '/^f:/,/\.size/{/^f:/d;/\.size/d;s/^\t//;p}' out.s | paste -sd';' | sed 's/;/; /g')"
  done
}
