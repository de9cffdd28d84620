from ctx_tui.state.code.citation import parse_citation, parse_evidence, parse_link


def reading(cited):
    """As `path:start-end symbol ?other`."""
    if cited is None:
        return None
    lines = f":{cited.start}-{cited.end}" * bool(cited.start or cited.end)
    parts = (
        cited.path + lines,
        "/".join(cited.symbol),
        "?" * bool(cited.or_symbol) + "/".join(cited.or_symbol),
    )
    return " ".join(filter(None, parts))


CITATIONS = {
    "a/b.py": "a/b.py",
    "a/b.py:3": "a/b.py:3-3",
    "a/b.py#L3": "a/b.py:3-3",
    "b.py:L3": "b.py:3-3",
    "b.py::L3": "b.py L3",
    "print()": "print()",
    "a/b.py:3:14": "a/b.py:3-3",
    "a/b.py#L3C2-L5C9": "a/b.py:3-5",
    "a/b.py:3-4,8-9": "a/b.py:3-9",
    "a,b.py:3:14": "a,b.py:3-3",
    "a/b.c::Cart.total()": "a/b.c Cart/total",
    "b.py:total": "b.py total",
    "a.b.py:total": "a.b.py total",
    "Makefile:test": "Makefile test",
    "docs/a.md#usage": "docs/a.md",
    "pay.Cart:total": "pay/Cart/total",
    "tax.rate": "tax.rate ?tax/rate",
    "tax.py": "tax.py",
    "a.b.py": "a.b.py",
    "main.go": "main.go",
    "Cart.java": "Cart.java",
    "Page.html": "Page.html ?Page/html",
    "Page.main.html": "Page.main.html ?Page/main/html",
    "internal/pay.Fee": "internal/pay.Fee ?pay/Fee",
    "crate::pay::fee!()": "pay/fee",
    "Cart<T>::total": "Cart/total",
    "(*Cart).Total": "Cart/Total",
    "@app.route": "app/route",
    "Cart.prototype.total()": "Cart/total",
    "make_pin()": "make_pin",
    "a" * 500: "a" * 500,
    **dict.fromkeys(("", "a" * 501, "www.a.org", "--flag", "~/a.py", "a/.../b.py")),
}


def test_citations():
    assert {text: reading(parse_citation(text)) for text in CITATIONS} == CITATIONS


def test_links():
    links = {"a%20b.md?raw=1#usage": "a b.md", "a.py#L2": "a.py:2-2", "a.py:2-3": "a.py:2-3", "a.b": "a.b"}
    links |= dict.fromkeys(("#usage", "mailto:a", "//a.org/b", "https://a.org/b.py", "*.py"))
    assert {text: reading(parse_link(text)) for text in links} == links


def test_evidence():
    items = {
        "a/b.py:3 shows it": "a/b.py:3-3",
        "a/b.py, (the loop)": "a/b.py",
        "`a b.py:3` here": "a b.py:3-3",
        "`Cart::total`": "Cart/total",
        "src/": "src/",
        **dict.fromkeys(("", "none", "`git log a/b.py`", "a/run.sh test", "*.py")),
    }
    assert {text: reading(parse_evidence(text)) for text in items} == items
