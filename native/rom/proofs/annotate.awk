# Usage: awk -f annotate.awk INVARIANTS SOURCE
#
# Prints SOURCE with the macro F_loop_N after the head of the Nth loop of function F, and F_body_N
# after its brace, wherever INVARIANTS defines them. CBMC takes no invariant on a do loop, so such a
# loop becomes an endless one that ends with its test. Nothing else changes, not even a line's number.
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
        is_in_do = sub(/do \{$/, "while (true) {")
        sub(/ \{$/, " " invariant " {")
    }
    if (body in defined) {
        sub(/ \{$/, " { " body)
    }
}

is_in_do && /^ *\} while \(.*\);$/ {
    sub(/\} while /, "if (!")
    sub(/;$/, ") { break; } }")
    is_in_do = 0
}

{ print }
