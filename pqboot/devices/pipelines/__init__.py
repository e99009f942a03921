"""What each instruction of a straight run of code costs, from memory without wait states.

docs/accuracy.md says what each processor's rules were checked against.
"""
