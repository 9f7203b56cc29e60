"""The browser's code, as text. A page from file:// can't import modules, nor can a widget: both get one."""

import re
from importlib.resources import files

IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)
NAMED_EXPORT = re.compile(r"^export (?!default)", re.MULTILINE)
DOC_COMMENT = re.compile(r"^ */\*\*(?:(?!\*/).)*\*/\n", re.MULTILINE | re.DOTALL)


def source(name: str) -> str:
    return (files(__package__) / "browser" / name).read_text("utf-8")


def bundle(entry: str) -> str:
    """The module `entry`, after all that it imports. They share one scope, so their names must differ."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        if name not in modules:
            text = source(name)
            for imported in IMPORT.findall(text):
                add(imported)
            modules[name] = DOC_COMMENT.sub("", NAMED_EXPORT.sub("", IMPORT.sub("", text)))

    add(entry)
    return "\n".join(modules.values())
