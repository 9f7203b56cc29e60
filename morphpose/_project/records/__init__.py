"""The records of a project and of its archives, each declared once for both reading and writing.

docs/project-file.md describes them. Only records are stored, and each names what it takes from the package's
own classes. So those classes may change freely, but a record's members may not.

A new member needs a default that gives the old behaviour, so that files without it still open. Any other
change after a release needs a new `VERSION`, and a step in migration.py.
"""

FORMAT = "morphpose-project"
VERSION = 3
