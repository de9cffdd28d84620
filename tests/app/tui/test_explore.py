from support.knowledge import claim, propose, publish, standing
from support.screen import running


async def test_search_map_timeline_overview_and_health_stay_live(repo):
    repo.write("app/pay.py", "class Payment:\n    limit = 77\n")
    async with running(repo.root, (80, 24)) as app:
        await app.press("F", *"shou")
        await app.sees("symbol shout", "text.upper()")
        repo.write("lib/more.py", "def shoulder(): ...\n")
        await app.sees("shoulder")
        await app.press("enter", "M")
        await app.sees("Architecture", "→ lib")
        await app.press("j", "enter")
        await app.sees("Map · app", "pay.py")
        await app.press("slash", *"pay.py", "enter", "enter")
        await app.sees("Payment")
        await app.press("j")
        await app.sees("UNSEMANTIC")
        await app.confirm("E", *"Pays")
        await app.sees("authored Payment")
        await app.press("escape", "escape")
        await app.wait(lambda: app.board.pane.current and app.board.pane.current.id == "app")
        for key, text in (("T", "Describe app.pay.Payment"), ("O", "└ Components"), ("H", "healthy")):
            await app.press(key)
            await app.sees(text)
        repo.replace("app/pay.py", "77", "78")
        await app.press("6")
        await app.sees("verify app.pay.Payment")
        await app.confirm("v")
    assert repo.json("graph")["counts"]["AUTHORED"] == 1


async def test_a_pack_shows_its_budget_by_section_and_is_sent(repo, tmp_path, monkeypatch):
    publish(tmp_path / "site", monkeypatch, "mine", "def extract(self, file):\n    return 1 / 0")
    repo.ctx("extension", "enable", "mine", "--yes")
    async with running(repo.root) as app:
        await app.press("b", *"tax rate", "enter")
        await app.sees("of 8,000 tokens", "└ components", "return 20", "problems 1")
        await app.confirm("m", *"bob")
    assert repo.json("pack", "history")[0]["id"] in repo.status()["messages"][0]["claim"]


async def test_rivals_show_side_by_side_and_a_claim_returns_to_be_reaffirmed(repo):
    claim(repo, "Cap", evidence="tax.limit")
    propose(repo, "Tax", "Flat.")
    propose(repo, "Tax", "Steep.")
    repo.commit()
    async with running(repo.root) as app:
        await app.wait(lambda: any("Flat." in line and "Steep." in line for line in app.text.split("\n")))
        await app.confirm("E", *" Yes")
        await app.sees("It would replace", "1 waiting")
        await app.confirm("P")
        await app.sees("Nothing waits on you")
        repo.replace("app/tax.py", "500", "900")
        repo.commit("Raise the cap")
        await app.sees("reaffirm Cap", "+ CAP = 900", "Raise the cap")
        await app.confirm("a")
    assert standing(repo) == {"Cap": "current", "Tax": "current"}
    assert any(found["text"].endswith(". Yes") for found in repo.json("claim", "list"))


async def test_a_large_document_opens_by_its_outline_and_s_rebuilds_its_index(repo):
    repo.write(
        "big.md", "# Big\n" + "".join(f"## Part {n}\n" + f"Words of part {n}.\n" * 100 for n in range(1000))
    )
    repo.ctx("index", "build", "big.md")
    repo.append("big.md", "The end.\n")
    async with running(repo.root) as app:
        await app.sees("sync big_index.md")
        await app.press("z")
        await app.sees("Outline · big.md", "Part 3")
        await app.press("G")
        await app.sees("Words of part 999.")
        await app.press("escape")
        await app.confirm("s")
    assert "The end." in repo.json("index", "slice", "big.md", "Part 999")["text"]


async def test_the_timelines_filter_finds_events_that_are_too_old_to_be_listed(repo, monkeypatch):
    monkeypatch.setattr("ctx_tui.app.tui.views.timeline._EVENTS", 2)
    for subject in ("Größe first", "Second", "Third"):
        repo.commit(subject)
    async with running(repo.root) as app:
        await app.press("T")
        await app.sees("Third", "Older events")
        assert "Größe" not in app.text
        await app.press("slash", *"first")
        await app.sees("Größe first")
