"""Records as files for other programs and for people: exports and reports."""
