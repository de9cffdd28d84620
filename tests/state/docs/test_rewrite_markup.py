"""A rewrite leaves the doc's markup valid, and writes only names that work."""

import pytest

from support.shop import edit, fence, findings, move, written

RENAME = edit("round_total", "round_the_total")
GRID = "+{0}+----+\n| {1} | Up |\n+{0}+----+"
TOCTREE = ".. toctree::\n\n   "
SIMPLE = "{0}  ====\n{1}  Up\n{0}  ===="


def rewritten(repo, text, change, doc="docs/use.md"):
    written(repo, text, doc)
    change(repo)
    repo.commit()
    repo.ctx("docs", "rewrite")
    return (repo.root / doc).read_text().removesuffix("\n")


@pytest.mark.parametrize("label", ["scripts/lint.sh", "`scripts/lint.sh`"])
def test_a_link_whose_label_is_its_path(repo, label):
    text = f"Run [{label}](scripts/lint.sh)."
    after = rewritten(repo, text, move("scripts/lint.sh", "scripts/check.sh"), "README.md")
    assert after == text.replace("lint", "check")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("``round_total``\n" + "=" * 15, "``round_the_total``\n" + "=" * 19),
        ("{0}\n``round_total``\n{0}".format("-" * 16), "{0}\n``round_the_total``\n{0}".format("-" * 19)),
        (GRID.format("-" * 21, "``round_total``    "), GRID.format("-" * 21, "``round_the_total``")),
        (SIMPLE.format("=" * 19, "``round_total``    "), SIMPLE.format("=" * 19, "``round_the_total``")),
    ],
)
def test_restructured_text_keeps_its_widths(repo, before, after):
    assert rewritten(repo, before, RENAME, "docs/use.rst") == after


@pytest.mark.parametrize(
    "table", [GRID.format("-" * 17, "``round_total``"), SIMPLE.format("=" * 15, "``round_total``")]
)
def test_no_rewrite_is_offered_in_a_cell_with_no_room(repo, table):
    written(repo, table, "docs/use.rst")
    RENAME(repo)
    [finding] = repo.doc("docs/use.rst")["findings"]
    assert (finding["successor"], finding["rewrite"]) == ("round_the_total", "")


def test_a_subcommand_after_a_switch(repo):
    text = fence("sh", "shop refund", "shop --dry-run refund", "shop --page-size=2 refund")
    assert rewritten(repo, text, edit('"refund"', '"repay"')) == text.replace("refund", "repay")


@pytest.mark.parametrize("flag", ["-region", "--region"])
def test_a_flag_of_go_with_one_dash_or_two(repo, flag):
    text = f"Pass `{flag}`.\n\n" + fence("sh", f"shop {flag}=eu")
    change = edit(
        '&o.zone, "region", "", "")\n\tuse("region")',
        '&o.zone, "regions", "", "")\n\tuse("regions")',
        "shop/flags.go",
    )
    assert rewritten(repo, text, change) == text.replace("region", "regions")


def test_a_flag_of_a_script_that_an_interpreter_runs(repo):
    text = fence("sh", "python shop/pay.py --dry-run", "python other.py --dry-run")
    assert rewritten(repo, text, edit("--dry-run", "--dry-mode")) == text.replace("-run", "-mode", 1)


def test_a_package_that_imports_a_name_inside_a_function_does_not_offer_it(repo):
    def change(repo):
        repo.replace("shop/pay.py", "class Parcel", "class Box")
        repo.write("shop/post.py", "class Parcel: ...\n")
        repo.write("shop/__init__.py", "def send():\n    from shop.post import Parcel\n")

    assert rewritten(repo, "Use `shop.pay.Parcel`.", change) == "Use `shop.post.Parcel`."


def test_a_name_cut_from_a_list_has_no_successor_in_what_is_left(repo):
    def functions(*names):
        return "".join(
            f"def {name}(order):\n    check(order)\n    log(order)\n    return 1\n" for name in names
        )

    repo.write("shop/steps.py", functions("pack_box", "wrap_gift", "add_note"))
    written(repo, "Call `add_note`.")
    repo.write("shop/steps.py", functions("ship_parcel"))
    assert findings(repo) == [("add_note", "")]


def test_a_file_that_became_a_template_is_the_readers_to_make(repo):
    written(repo, "Edit `scripts/lint.sh`.")
    repo.git("mv", "scripts/lint.sh", "scripts/lint.example.sh")
    repo.commit()
    assert findings(repo) == []


def test_each_wrong_line_of_a_named_doc_is_listed_and_none_is_ticked(repo):
    written(repo, "See [a](nope.md) and [b](1.guide/2.paying.md).\n\nSee [c](missing.md).")
    listed = repo.ctx("docs", "status", "docs/use.md").out
    assert "line 1" in listed and "line 3" in listed
    assert "[ok]" not in repo.ctx("docs", "diff", "docs/use.md").out


@pytest.mark.parametrize(
    ("words", "encoding"), [("Привет", "cp1251"), ("Café", "latin-1"), ("、。請求", "shift_jis")]
)
def test_a_line_keeps_the_bytes_of_its_encoding(repo, words, encoding):
    written(repo, "")
    text = f"{words}\n\n{words}: `round_total`, {words}.\n"
    (repo.root / "docs/use.md").write_bytes(text.encode(encoding))
    repo.commit()
    RENAME(repo)
    repo.ctx("docs", "rewrite")
    assert (repo.root / "docs/use.md").read_text(encoding) == text.replace("_total", "_the_total")


@pytest.mark.parametrize(
    ("doc", "text", "old", "new", "after"),
    [
        ("docs/a/use.md", "[It](@/b/fees.md)", "docs/b/fees.md", "docs/b/costs.md", "[It](@/b/costs.md)"),
        ("docs/pay/use.md", "[It](../fees)", "docs/fees.md", "docs/pay.md", "[It](../pay)"),
        ("docs/use.rst", TOCTREE + "fees.rst", "docs/fees.rst", "docs/costs.rst", TOCTREE + "costs.rst"),
    ],
)
def test_a_link_keeps_the_spelling_of_its_site(repo, doc, text, old, new, after):
    repo.write(old, "Fees\n====\n")
    assert rewritten(repo, text, move(old, new), doc) == after
