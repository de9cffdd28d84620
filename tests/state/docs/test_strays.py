"""A name that was wrong when it was written is stale, if it can be nobody's but ours."""

import pytest

from support.shop import fence, findings, written

PAGE = "".join(f"Line {n}.\n\n" for n in range(8)) + "Run [it](./scripts/lint.sh).\n"
SPHINX = {"docs/conf.py": "extensions = []\n", "docs/card_fees.rst": ".. _card-fees:\n\nFees\n====\n"}
MKDOCS = {"mkdocs.yml": "site_name: Shop\n"}
PACKAGE = {"web/package.json": '{"name": "shop-web"}\n', "web/index.js": "export const openShop = 1;\n"}
IMPORT = fence("js", 'import { closeShop } from "shop-web";')
CAPITALS = "[It](1.guide/2.paying.md#Card-Fees)"


def test_a_link_that_never_worked_is_stale_if_its_meaning_can_be_told(repo):
    meant = {
        "shop/pay.py": "../shop/pay.py",
        "2.paying.md": "1.guide/2.paying.md",
        "1.guide/paying.md": "1.guide/2.paying.md",
        "1.guide/2.paying.md#card-fee": "card-fees",
    }
    written(repo, "\n\n".join(f"[It]({link})" for link in meant))
    assert findings(repo) == [(link.rpartition("#")[2], new) for link, new in meant.items()]
    assert "shop/pay.py leads nowhere; it may mean ../shop/pay.py" in repo.doc("docs/use.md")["reason"]
    repo.ctx("docs", "rewrite")
    assert [name for name, _ in findings(repo)] == ["1.guide/paying.md", "card-fee"]  # these were guesses


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("[It](refunds.md)", "link target refunds.md leads nowhere"),
        ("[It](/1.guide/refunds)", "link target /1.guide/refunds leads nowhere"),
        ("[It](1.guide/2.paying.md#refunds)", "heading 1.guide/2.paying.md#refunds leads nowhere"),
        ("[It](1.guide/2.paying.md#card_fees)", "leads nowhere; it may mean card-fees"),
        ("[It](1.guide/2.paying.mdx)", "leads nowhere; it may mean 1.guide/2.paying.md"),
        ("[It](/doc/2.paying.md)", "leads nowhere; it may mean 1.guide/2.paying.md"),
        ("[It](../shops/__init__.py)", "leads nowhere; it may mean ../shop/__init__.py"),
        ("Make a `shop.Basket`.", "shop.Basket does not exist"),
        (fence("python", "from shop.tax import vat"), "module shop.tax does not exist"),
        (fence("python", "from shop.pay import Basket"), "shop.pay.Basket does not exist"),
        ("Make a `shop.Parcel`.", "shop.Parcel does not exist; it may mean shop.pay.Parcel"),
        ("[It](example.com/shop)", "leads nowhere; it may mean https://example.com/shop"),
        ("[It](1.guide/2.paying.md#cardfees)", "leads nowhere; it may mean card-fees"),
        ("[It](1.guide/2.paying.md#card.fees)", "leads nowhere; it may mean card-fees"),
        ("![It](../shop/cart.js)", "link target ../shop/cart.js leads nowhere"),
        ("Call `Cart.add_item`.", "Cart.add_item does not exist"),
        ("Call `rounds_total`.", "rounds_total does not exist; it may mean round_total"),
        ("Set `SHOP_TOKENS`.", "SHOP_TOKENS does not exist; it may mean SHOP_TOKEN"),
        (fence("go", "shop.CloseTill()"), "shop.CloseTill does not exist"),
        (fence("python", "from shop.tax.rates import VAT"), "module shop.tax.rates does not exist"),
        (fence("python", "from shop import pay", "pay.Basket()"), "shop.pay.Basket does not exist"),
        (
            fence("python", "from shop.pay import round_total", "round_total(1, mode=2)"),
            "parameter mode of round_total does not exist",
        ),
        (fence("python", "round_total(1, ndigit=2)"), "does not exist; it may mean ndigits"),
        ("Pass `--page-sizes`.", "flag --page-sizes does not exist; it may mean --page-size"),
    ],
)
def test_a_name_that_never_worked_is_stale_if_it_can_only_be_ours(repo, text, reason):
    written(repo, text)
    assert repo.doc("docs/use.md")["reason"].endswith(reason)


@pytest.mark.parametrize(
    ("anchor", "meant"), [("card-fee", "card-fees"), ("card-fees-abroad", ""), ("card-fees-card", "")]
)
def test_a_dead_anchor_is_offered_only_a_heading_that_has_its_words(repo, anchor, meant):
    written(repo, f"See [it](1.guide/2.paying.md#{anchor}).")
    assert findings(repo) == [(anchor, meant)]


@pytest.mark.parametrize(
    ("files", "doc", "text", "found"),
    [
        (SPHINX, "docs/use.rst", "See :ref:`card_fees`.", ("card_fees", "card-fees")),
        (SPHINX, "docs/use.rst", "See :ref:`refunds`.", ("refunds", "")),
        (SPHINX, "docs/use.rst", "See :doc:`card-fees`.", ("card-fees", "card_fees")),
        (SPHINX, "docs/use.rst", ".. autofunction:: pay_twice", ("pay_twice", "")),
        (
            {"web/socket.io/a.md": ""},
            "docs/use.md",
            "[It](socket.io/a.md)",
            ("socket.io/a.md", "../web/socket.io/a.md"),
        ),
        (
            {"docs/book.toml": ""},
            "docs/use.md",
            "[It](2.paying.html)",
            ("2.paying.html", "1.guide/2.paying.html"),
        ),
        ({"docs/book.toml": ""}, "docs/use.md", "![It](../../shop.go)", ("../../shop.go", "../shop.go")),
        (SPHINX, "docs/a/use.rst", "See :doc:`../b/card_fees`.", ("../b/card_fees", "../card_fees")),
        (MKDOCS, "docs/use.md", CAPITALS, ("Card-Fees", "card-fees")),
        (PACKAGE, "docs/use.md", IMPORT, ("closeShop", "")),
        (
            PACKAGE,
            "docs/use.md",
            fence("js", 'const { closeShop } = require("shop-web");'),
            ("closeShop", ""),
        ),
        ({}, "README.md", "`--page-sizes` and `--page-size`", ("--page-sizes", "")),
        ({}, "README.md", "It requires Python 3.7 or later.", ("3.7", "3.9")),
        (
            {},
            "README.md",
            "# Shop\n## Install\n### Linux\n### macOS\nIt requires Python 3.7.",
            ("3.7", "3.9"),
        ),
        ({}, "shop/README.md", "It requires Python 3.7 or later.", ("3.7", "3.9")),
        ({}, "README.md", "See [the drivers](/drivers/card).", ("/drivers/card", "")),
        (
            {"Dockerfile": "FROM python:3.12-slim\n"},
            "README.md",
            "It is built on python:3.10-slim.",
            ("3.10-slim", "3.12-slim"),
        ),
        (
            {"shop/tax_rates.py": ""},
            "CONTRIBUTING.md",
            "See `app/tax_rates.py`.",
            ("app/tax_rates.py", "shop/tax_rates.py"),
        ),
    ],
)
def test_a_project_can_show_that_a_name_is_wrong(repo, files, doc, text, found):
    for path, content in files.items():
        repo.write(path, content)
    written(repo, text, doc)
    assert findings(repo, doc) == [found]


@pytest.mark.parametrize(
    ("files", "doc", "text"),
    [
        (SPHINX, "docs/use.rst", "See :ref:`Card-Fees`, :ref:`genindex` and `the bank <bank_>`_."),
        (
            SPHINX | {"docs/conf.py": 'extensions = ["sphinx.ext.intersphinx"]\n'},
            "docs/use.rst",
            ":ref:`typesseq`",
        ),
        (SPHINX, "docs/use.rst", ".. class:: PaymentBackend"),
        ({}, "docs/use.md", CAPITALS),
        (
            {f"docs/en/page{n}.md": "" for n in range(20)},
            "docs/use.md",
            "\n".join(f"- [It](page{n}.md)" for n in range(20)),
        ),
        ({}, "docs/a/use.md", "[It](@/1.guide/2.paying.md#card-fees)"),
        ({"web/docusaurus.config.js": ""}, "docs/a/use.md", "[It](1.guide/2.paying.md)"),
        (MKDOCS | {"docs/a.png": ""}, "docs/en/use.md", "![It](a.png)"),
        ({"docs/a/index.md": "# Fees\n", "docs/README.md": "# Site\n"}, "docs/a/use.md", "[It](../#fees)"),
        ({}, "RELEASING.rst", "`Tag <#tag-it>`_\n\n1. Tag it\n=========\n"),
        ({}, "docs/use.md", "[It](<1.guide/2.paying.md#Card fees>)"),
        ({"_config.yml": ""}, "index.md", "[It](blog/hello)"),
        ({}, "examples/bank/README.md", "It requires Python 3.7 or later."),
        ({"docs/package.json": '{"engines": {"node": ">=20"}}'}, "docs/install.md", "It requires Node 18+."),
        ({}, "README.md", '<p>\n<!-- <img src="logo.png"> -->\n</p>'),
        ({"docs/fees.md": ""}, "docs/use.md", fence("{toctree}", "fees.rst")),
        ({"docs/assets/images/a.png": ""}, "docs/use.md", "![It](/images/a.png)"),
        ({}, "README.md", "# Shop\n\n## Usage\n\n## Refunds\n\nThis requires Python 3.7 or later."),
        ({"mkdocs.yml": "separator: '_'\n"}, "docs/use.md", "[It](1.guide/2.paying.md#card_fees)"),
        ({"docs/nav.ts": 'route("/1.guide/refunds");\n'}, "docs/use.md", "[It](/1.guide/refunds)"),
        ({f"docs/{n}.md": "[It](api/2.paying.md)" for n in "abc"}, "docs/use.md", "[It](api/2.paying.md)"),
        (
            {},
            "docs/use.md",
            fence("python", "from shop.pay import round_total", 'round_total("""', 'a="b"', '""")'),
        ),
        ({"docs/index.md": "# Shop\n"}, "docs/use.md", "# Use\n\nSee [above](./#use)."),
        ({}, "README.md", "See [the issues](../../issues)."),
        ({}, "docs/use.md", "## Fees [fee-table]\n\nSee [them](#fee-table)."),
        ({}, "docs/use.md", '## <a name="up"></a> Top up\n\nSee [it](#a-name-up-a-top-up).'),
        ({"docs/a/b.md": "(fee-table)=\n# Fees\n"}, "docs/use.md", "# Use\n\nSee [them](#fee-table)."),
        ({}, "docs/use.md", "[It](https://github.com/fork/shop/blob/main/shop/more.py)"),
        ({}, "docs/1.guide/3.more.md", "# More\n\nSee [the fees](#card-fees)."),
        ({}, "README.md", "For Python 3.6+, install the build tools."),
        ({}, "docs/use.md", fence("python", "from shop.mycommand import Run")),
        ({}, "docs/use.md", "# Use {/* #top-up */}\n\n<h2>\nPay day\n</h2>\n\n[A](#top-up), [B](#pay-day)"),
        (PACKAGE | {"web/index.js": 'export * from "till";\n'}, "docs/use.md", IMPORT),
        (
            {"docs/index.html": "<script>window.$docsify = {}</script>"},
            "docs/1.guide/a.md",
            "[It](1.guide/2.paying.md)",
        ),
        ({}, "docs/use.md", "[A](/1.guide/a), [B](/1.guide/b) and [C](/1.guide/c)"),
        ({}, "docs/use.md", fence("python", "bank.round_total(1, mode=2)")),
        ({}, "docs/use.md", "Call `Cart.my_total`, and add up the `round_totals`."),
        ({"log/log.go": "package log\n"}, "docs/use.md", fence("go", "log.SetPrefix()")),
        ({}, "README.md", "Use the new runner (Python 3.7+)."),
        ({}, "CONTRIBUTING.md", "Add `shop/refunds.py`."),
        ({"lib/tax_rates.py": ""}, "CONTRIBUTING.md", "Create a `shop/tax_rates.py`."),
        ({"tests/tax_rates.py": ""}, "CONTRIBUTING.md", "See `shop/tax_rates.py`."),
        (SPHINX, "docs/use.rst", ".. function:: on_card_paid(card)"),
        (SPHINX, "docs/use.rst", "Ask `the shop <till@example.com>`_."),
        (SPHINX | {"shop/tax.py": '""".. _tax-rules:"""\n'}, "docs/use.rst", ":ref:`tax-rules`"),
        (SPHINX, "docs/use.rst", ">>> from shop.pay import (\n>>>     Cart,\n>>> )"),
        ({"shop/kinds.py": "class ErrorType: ...\n"}, "docs/use.md", "It raises `TypeError`."),
        ({}, "README.md", "Shop 1.2 supports Python 3.7+.\n\nPython 2.7 - 3.8 are not supported."),
        ({}, "docs/use.md", fence("python", "import bank", "bank.round_total(1, ndigit=2)")),
        ({}, "docs/use.md", fence("python", 'logging.getLogger("shop.audit.Events")')),
        (
            {"shop/net.py": '@retry\ndef get_rates(base): ...\n\ndef send_mail(sep=")", tries=1): ...\n'},
            "docs/use.md",
            fence(
                "python", "from shop.net import get_rates, send_mail", "get_rates(tries=send_mail(tries=2))"
            ),
        ),
        (
            {"shop/who.py": "@as_json\nclass Buyer:\n    name: str\n"},
            "docs/use.md",
            "Call `Buyer.to_json()`.",
        ),
        ({"README.md": PAGE, "make.sh": "cat parts/README.md > README.md\n"}, "parts/README.md", PAGE),
        ({"README.md": PAGE, "make.js": 'render(join(".parts", name));\n'}, ".parts/README.md", PAGE),
        ({"docs/a.org": "* Pay\n#+begin_src sh\n# Pay up\n#+end_src\n"}, "docs/use.md", "[It](a.org#pay)"),
        (SPHINX, "docs/use.rst", ":ref:`sphx_glr_examples_pay.py`"),
        ({}, "README.md", "Shop versions 4-6 require Python 3.7+."),
        ({}, "docs/use.md", "[card_fees]\n## Card fees\n\nSee [them](#card_fees)."),
        ({"docs/fees.md": "# Fees\n"}, "docs/de/pages/use.md", "Siehe [das](fees.md)."),
        (
            {"shop/net.py": "def send_mail(body='Hi :) all', mark='\\'', sep=str(''), tries=1): ...\n"},
            "docs/use.md",
            fence("python", "from shop.net import send_mail", "send_mail(tries=2)"),
        ),
        ({}, "docs/use.md", fence("python", "self.bank.fetch_rate()")),
        ({"Dockerfile": "FROM golang:1.26.5-alpine\n"}, "AGENTS.md", "Use `golang:1.26`."),
        ({"shop/sql_maker.py": ""}, "AGENTS.md", "Add it to `shop/x_sql_maker.py`."),
        (
            SPHINX | {"docs/api.rst": "shop.pay\n========\n\n.. automodule:: shop.pay\n"},
            "docs/use.rst",
            "See `it <api.html#shop.pay.Cart>`_.",
        ),
        ({"index.js": ""}, "docs/use.md", fence("js", 'import { ShopModule } from "@them/shop";')),
        (SPHINX | {"docs/fees.rst": "Fees\n"}, "CONTRIBUTING.rst", ".. toctree::\n\n   api/index"),
        (
            {"docs/testing-on-bank.md": "# Trying\n", "shop/a.py": 'get("test-on-bank")\n'},
            "docs/use.md",
            "See [`testing-on-bank`](testing-on-bank.md).",
        ),
        ({}, "docs/use.md", fence("python", "from shop.xy import Service")),
        ({}, "docs/use.md", fence("python", "cart = Cart()", "cart = bank.get(1)", "cart.get_data()")),
        (
            {"shop/box.py": 'def Box(lid): ...\nHELP = "the type Box is ours"\n'},
            "docs/use.md",
            fence("python", "from shop.box import Box", "Box(lid=1)"),
        ),
        ({}, "docs/use.md", " ".join(f"[It](made-{word}.md)" for word in "abcde")),
        (
            {"Cargo.toml": '[package]\nname = "till"\nrepository = "https://github.com/us/till-rs"\n'},
            "docs/use.md",
            "[It](https://github.com/them/till/blob/main/SPEC.md)",
        ),
    ],
)
def test_a_name_that_may_be_anothers_is_quiet(repo, files, doc, text):
    for path, content in files.items():
        repo.write(path, content)
    written(repo, text, doc)
    assert findings(repo, doc) == []
