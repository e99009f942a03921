# Usage: awk -v fault=NAME -f plant.awk FAULTS SOURCE
#
# Prints SOURCE with one fault of the table FAULTS in it. A row has the fault's name, its file, the old
# text and the new, and any text that must come first. If the source lacks either text, this fails.
BEGIN {
    FS = "\t"
}

FNR == NR {
    if ($1 == fault) {
        old = $3
        new = $4
        after = $5
    }
    next
}

after == "" || index($0, after) {
    has_begun = 1
}

has_begun && !is_planted && (at = index($0, old)) > 0 {
    $0 = substr($0, 1, at - 1) new substr($0, at + length(old))
    is_planted = 1
}

{ print }

END {
    exit !is_planted
}
