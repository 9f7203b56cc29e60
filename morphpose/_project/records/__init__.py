"""The records of a project and of its archives, each declared once for both reading and writing.

docs/files.md describes them. Only records are stored, and each copies its values explicitly to and
from the package's classes. So those classes may change freely, but a record's member names and tags may not.

A new member needs a default that means what files without it meant. Any other change after a release needs a
new `VERSION`, and a step in migration.py.
"""

FORMAT = "morphpose-project"
VERSION = 3
