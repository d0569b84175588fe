"""Plant faults in the engine, and count how many the tests and chapters catch.

Needs Linux, for its limits on CPU time and memory. A fault that exceeds either counts as caught.
"""
