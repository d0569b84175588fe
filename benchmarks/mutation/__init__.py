"""Plant faults in the engine, and count how many the tests and chapters catch."""
