# Usage: awk -f annotate.awk INVARIANTS SOURCE
#
# Prints SOURCE with the macro F_loop_N after the head of the Nth loop of function F, and F_body_N
# after its brace, wherever INVARIANTS defines them. Nothing else changes, not even a line's number.
FNR == NR {
    if ($1 == "#define" && $2 ~ /_(loop|body)_[0-9]+$/) {
        defined[$2] = 1
    }
    next
}

/^[A-Za-z_].*\(/ {
    head = $0
    gsub(/__attribute__\(\([a-z_, ]*\)\)/, "", head)
    sub(/^void ?\(/, "void ", head)
    sub(/\)?\(.*/, "", head)
    sub(/.*[ *]/, "", head)
    function_name = head
    loops = 0
}

/^ *(for \(|while \(|do \{)/ {
    loops++
    invariant = function_name "_loop_" loops
    body = function_name "_body_" loops
    if (invariant in defined) {
        sub(/ \{$/, " " invariant " {")
    }
    if (body in defined) {
        sub(/ \{$/, " { " body)
    }
}

{ print }
