"""Tables of index plays. Reading one goes through these modules in order:

1. `columns` finds the headings, and refuses a column whose meaning it does not know.
2. `files.sections` pairs each line with its heading and the kind of hand in force there.
3. `rows` reads each of those lines as hands, an up card, a threshold and one or two actions.
4. `thresholds` reads an index, with any sign or words that say on which side a play applies.
5. `sides` decides which action goes above the index and which below, with the chart's help.

Start at `index_file.read_indices`, which drives the rest.
"""
