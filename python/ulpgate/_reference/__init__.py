"""A Python function as the reference. It is traced into a formula, or else run in a worker; `subject.py` decides."""
