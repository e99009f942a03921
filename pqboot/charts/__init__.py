"""What each figure shows, as plain data, and how a report lays it out.

`plot/` puts the same charts on matplotlib's axes. A report does without matplotlib, which would
take longer to draw its figures than pqboot takes to plan it.
"""
