"""A name that left our code is quiet while there are signs that it still works."""

import pytest

from support.shop import findings, written


def lose_fetch_rates(repo):
    repo.replace("shop/pay.py", "def fetch_rates():\n", "if True:\n")
    repo.commit()


@pytest.mark.parametrize(("path", "is_stale"), [("lib/rates.shoplang", False), ("lib/rates.txt", True)])
def test_a_name_may_live_on_in_a_language_that_we_do_not_know(repo, path, is_stale):
    written(repo, "Call `fetch_rates`.")
    repo.write(path, "fn fetch_rates = 1\n")
    lose_fetch_rates(repo)
    assert bool(findings(repo)) == is_stale


def test_a_name_may_live_on_in_a_file_too_large_to_index(repo):
    written(repo, "Call `fetch_rates`.")
    repo.write("shop/made.py", "rate = 1\n" * 130_000 + "def fetch_rates(): ...\n")
    lose_fetch_rates(repo)
    assert findings(repo) == []
    repo.replace("shop/made.py", "fetch_rates", "other")
    assert findings(repo) == [("fetch_rates", "")]


def test_a_bare_name_that_a_guide_has_kept_through_many_edits_is_anothers(repo):
    written(repo, "Set `retry-limit`.")
    repo.replace("shop/pay.py", '"retry-limit"', "")
    repo.commit()
    for edition in range(15):
        assert findings(repo) == [("retry-limit", "")]
        repo.write("docs/use.md", f"Set `retry-limit`.\n\nEdition {edition}.\n")
        repo.commit()
    assert findings(repo) == []


def test_a_name_that_a_later_test_calls_still_works(repo):
    repo.write("tests/test_pay.py", "bank.fetch_rates()\n")
    written(repo, "Call `fetch_rates`.")
    lose_fetch_rates(repo)
    assert findings(repo) == [("fetch_rates", "")]
    repo.write("tests/test_pay.py", "assert bank.fetch_rates()\n")
    repo.commit()
    assert findings(repo) == []


@pytest.mark.parametrize(("doc", "is_stale"), [("docs/use.md", False), ("CONTRIBUTING.md", True)])
def test_a_bare_name_that_a_guide_has_kept_for_years_is_anothers(repo, doc, is_stale):
    written(repo, "Call `fetch_rates` with `retry-limit`.", doc)
    lose_fetch_rates(repo)
    repo.replace("shop/pay.py", '"retry-limit"', "")
    repo.commit()
    repo.git("commit", "-q", "--allow-empty", "-m", "Later", "--date", "2090-01-01T00:00:00Z")
    assert (("retry-limit", "") in findings(repo, doc)) == is_stale
    assert ("fetch_rates", "") in findings(repo, doc)  # a function seldom leaves its file for a library


@pytest.mark.parametrize(("front", "is_stale"), [("sys.meta_path.append(Finder())\n", False), ("", True)])
def test_a_module_may_have_become_a_plugin_of_its_package(repo, front, is_stale):
    repo.write("shop/web.py", "port = 1\n")
    written(repo, "```python\nimport shop.web\n```")
    repo.git("rm", "-q", "shop/web.py")
    repo.write("shop/__init__.py", front)
    assert bool(findings(repo)) == is_stale


def test_a_page_that_a_menu_still_lists_is_gone_until_the_menu_is_edited(repo):
    repo.write("mkdocs.yml", "plugins:\n  - search\nnav:\n  - Fees: fees.md\n")
    repo.write("docs/fees.md", "# Fees\n")
    written(repo, "See [it](fees.md).")
    repo.git("rm", "-q", "docs/fees.md")
    repo.ctx("docs", "status", "--since", "HEAD", code=1)
    repo.commit()
    assert findings(repo) == [("fees.md", "")]
    repo.replace("mkdocs.yml", "search", "gen-files")
    repo.commit()
    assert findings(repo) == []


def test_a_page_that_many_edited_pages_still_link_to_is_now_built(repo):
    pages = [f"docs/{name}.md" for name in ("a", "b", "c", "use")]
    for page in (*pages, "docs/api/cart.md"):
        repo.write(page, "See [it](api/cart.md).\n" if page in pages else "# Cart\n")
    written(repo, "See [it](api/cart.md).")
    repo.git("rm", "-q", "docs/api/cart.md")
    repo.commit()
    for page in pages:
        assert findings(repo) == [("api/cart.md", "")]
        repo.append(page, "\nMore.\n")
        repo.commit()
    assert findings(repo) == []


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (
            "Read `Cart.total`.",
            "class Cart:\n    def total(self):",
            "setattr(Cart, a, b)\nclass Cart:\n    if a:",
        ),
        ("Set `SHOP_PAGE_SIZE`.", '"SHOP_PAGE_SIZE"', 'f"{name}_PAGE_SIZE"'),
    ],
)
def test_a_name_that_the_code_now_builds_still_works(repo, text, old, new):
    written(repo, "Nothing.")
    repo.replace("shop/pay.py", "SHOP_TOKEN", "SHOP_PAGE_SIZE")
    repo.write("docs/use.md", text)
    repo.commit()
    repo.replace("shop/pay.py", old, new)
    assert findings(repo) == []
    repo.replace("shop/pay.py", new, new.replace("setattr", "use").replace("_PAGE_SIZE", ""))
    assert len(findings(repo)) == 1


@pytest.mark.parametrize(
    ("text", "old", "test"),
    [
        ("Read `Cart.total`.", "def total(self):", "Cart().total()"),
        ("Call `round_total(1, ndigits=2)`.", ", ndigits=2", "round_total(1, ndigits=2)"),
        ("Pass `--dry-run`.", 'parser.add_argument("--dry-run", action="store_true")', 'run("--dry-run")'),
    ],
)
def test_a_member_parameter_or_flag_that_a_later_test_uses_still_works(repo, text, old, test):
    written(repo, text)
    repo.replace("shop/pay.py", old, "if True:" if old.endswith(":") else "")
    repo.commit()
    assert len(findings(repo)) == 1
    repo.write("tests/test_pay.py", f"{test}\n")
    repo.commit()
    assert findings(repo) == []


def test_a_page_that_sphinx_now_copies_in_is_not_gone(repo):
    repo.write("docs/conf.py", "")
    repo.write("docs/fees.rst", "Fees\n====\n")
    written(repo, "See :doc:`fees`.", "docs/use.rst")
    repo.git("rm", "-q", "docs/fees.rst")
    assert findings(repo, "docs/use.rst") == [("fees", "")]
    repo.write("docs/conf.py", 'copy("../FEES.md", "fees.md")\n')
    assert findings(repo, "docs/use.rst") == []


@pytest.mark.parametrize(
    ("package", "is_stale"), [("github.com/them/cli", False), ("github.com/us/shop/v2/cli", True)]
)
def test_a_subcommand_may_have_moved_to_a_library_of_go(repo, package, is_stale):
    repo.write("cmd/shop/main.go", 'package main\n\nvar command = cobra.Command{\n\tUse: "restock",\n}\n')
    written(repo, "Run `shop restock`.")
    repo.write("cmd/shop/main.go", f'package main\n\nimport "{package}"\n\nvar command = cli.New()\n')
    repo.commit()
    assert bool(findings(repo)) == is_stale


def test_copies_of_old_versions_are_not_judged(repo):
    for folder in ("v0.19.0", "1.2", "archive", "latest"):
        repo.write(f"docs/{folder}/use.md", "# Use\n")
    assert [doc["path"] for doc in repo.json("docs", "status")] == ["docs/latest/use.md"]


def test_a_vouched_doc_is_judged_even_in_an_archive(repo):
    written(repo, "`pay.round_total` rounds.", "docs/archive/use.md")
    repo.ctx("docs", "mark", "docs/archive/use.md")
    repo.replace("shop/pay.py", "round(amount)", "int(amount)")
    assert "docs/archive/use.md" in repo.ctx("docs", "status", "--ci", code=1).out


def test_a_label_may_follow_two_spaces(repo):
    repo.write("docs/conf.py", "")
    repo.write("docs/fees.rst", "..  _fees:\n\nFees\n====\n")
    written(repo, "See :ref:`fees`.", "docs/use.rst")
    assert findings(repo, "docs/use.rst") == []
