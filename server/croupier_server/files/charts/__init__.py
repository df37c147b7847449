"""Strategy charts. Reading one goes through these modules in order:

1. `layouts` finds the headings: a grid under a row of up cards, or one play to a row.
2. `files.sections` pairs each line with its heading and the kind of hand in force there.
3. `entries` turns each of those lines into plays for some hands against an up card.
4. `skipping` decides whether a sheet, or a line that names no hand, is a note or must be refused.
5. `chart_file` merges the entries and fills in the rows that a chart may leave out.

Start at `chart_file.read_chart`, which drives the rest.
"""
