"""The core's XML parser, against Python's."""

from xml.etree import ElementTree

import pytest

import morphpose as mp
from morphpose._formats.collada.element import Tree
from tests.formats.collada.builder import everything

TEXTS = [
    "",
    " ",
    "1 2\r\n3",
    "&lt;&amp;&#233;&#x65e5;&#x1F600;",
    "<!-- <b> -->",
    "<![CDATA[<&]]]>",
    "<?x <y>?>",
    "é > ]",
]
VALUES = ['""', "'a\"b'", '"a\tb\r\nc"', '"&quot;&#10;&apos;&gt;"', '"日本 >"']
STARTS = [
    "",
    '<?xml version="1.0"?>\n<!-- a -->',
    '<!DOCTYPE a SYSTEM "a>.dtd" [<!ELEMENT a ANY><!-- ] -->]>\n',
]


def ours(element):
    return element.tag, element.attributes, element.text, [ours(child) for child in element.children]


def theirs(element):
    text = "" if len(element) else (element.text or "").strip()
    return element.tag, element.attrib, text, [theirs(child) for child in element]


def parsed(text):
    return ours(Tree(memoryview(text.encode()))[0])


def random_element(rng, depth):
    tag = rng.choice(["a", "b.c-d", "_e1", "ü"])
    attributes = "".join(f"\n{name} = {rng.choice(VALUES)}" for name in ("x", "id") if rng.random() < 0.5)
    if rng.random() < 0.2:
        return f"<{tag}{attributes} />"
    children = [random_element(rng, depth - 1) for _ in range(rng.integers(3) if depth else 0)]
    return f"<{tag}{attributes}>{''.join([*rng.choice(TEXTS, 2), *children])}</{tag} >"


def test_random_documents_give_the_same_tree(rng):
    for text in [
        everything().replace("xmlns", "plain"),
        *(rng.choice(STARTS) + random_element(rng, 3) + "\n<!---->" for _ in range(300)),
    ]:
        assert parsed(text) == theirs(ElementTree.fromstring(text)), text


def test_a_prefix_is_dropped():
    assert parsed('<c:a xmlns:c="x"><c:b/></c:a>')[::3] == ("a", [("b", {}, "", [])])


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "text",
            "<a>",
            "<a></b>",
            "</a>",
            "<a/><b/>",
            "<a/>b",
            "<1/>",
            "<a b/>",
            "<a b=c/>",
            '<a b="<"/>',
        ),
        *(
            "<a>&</a>",
            "<a>&b;</a>",
            '<a b="&#0;"/>',
            "<a>&#xd800;</a>",
            "<a>&#99999999999;</a>",
            "<a><!--</a>",
        ),
    ],
)
def test_what_python_refuses_is_refused(text):
    with pytest.raises(ElementTree.ParseError):
        ElementTree.fromstring(text)
    with pytest.raises(mp.FormatError, match="XML") as caught:
        parsed(text)
    assert caught.value.line == 1
