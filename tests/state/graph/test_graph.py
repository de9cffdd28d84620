import json
import subprocess
import sys

import pytest

from support.knowledge import TOKEN
from support.oracles import compass, tool

TOOLS = "context_compass/tools/system_documents/python"
GRAPH = "context_compass/system_docs/graph"
SHOP = """from shop.base import Base


@decorated
class Kept(Base):
    size = 1
    # a closing remark


class Edited:
    def total(self):
        return 1


class Removed:
    pass


class Plain:
    class Inner: ...
"""


def states(repo):
    return {node["label"]: node["state"] for node in repo.json("graph")["nodes"] if node["kind"] != "module"}


def shop(repo, root="src"):
    repo.write(f"{root}/shop/base.py", "class Base:\n    pass\n")
    repo.write(f"{root}/shop/cart.py", SHOP)


def edit(repo, root="src"):
    repo.replace(f"{root}/shop/cart.py", "return 1", "return 2")
    repo.replace(f"{root}/shop/cart.py", "class Removed:\n    pass\n", "")
    repo.replace(f"{root}/shop/cart.py", "\n\n", "\n\n\n\n")


@pytest.mark.parametrize("root", ["src", "backend/src"])
def test_a_graph_that_context_compass_made_shows_the_four_states_after_an_edit(repo, root):
    def theirs(script, *arguments):
        return tool(repo, sys.executable, f"{TOOLS}/{script}.py", *arguments)

    compass(repo, "2.19.3", "init")
    shop(repo, root)
    theirs("extract_graph", "--src", root, "--out", GRAPH)
    descriptor = json.loads(repo.read(f"{GRAPH}/shop/cart.json"))
    for name in ("Kept", "Edited", "Removed"):
        descriptor["nodes"][f"shop.cart.{name}"]["role"] = f"The {name} one"
    repo.write(f"{GRAPH}/shop/cart.json", json.dumps(descriptor))
    assert states(repo)["Kept"] == "SEMANTICS_STALE"
    for name in ("Kept", "Edited", "Removed"):
        theirs("graph_walker", "--descriptors", GRAPH, "--accept", f"shop.cart.{name}", "--apply")
    theirs("assemble_graph", "--descriptors", GRAPH, "--out", "context_compass/system_docs")
    assert "The Kept one" in repo.json("index", "slice", "system_docs/src_graph.md", "cart.py")["text"]
    repo.commit()
    edit(repo, root)
    unsemantic = dict.fromkeys(("Base", "Plain", "Inner"), "UNSEMANTIC")
    wanted = {"Kept": "AUTHORED", "Edited": "SEMANTICS_STALE", "Removed": "RETIRED", **unsemantic}
    assert states(repo) == wanted and ("fix", "shop.cart.Removed") in repo.inbox()
    assert "+        return 2" in repo.ctx("graph", "show", "Edited").out
    theirs("extract_graph", "--src", root, "--out", GRAPH)
    assert states(repo) == wanted

    repo.replace(f"{root}/shop/cart.py", "return 2", "return 3")
    repo.ctx("graph", "vouch", "Edited")
    repo.ctx("graph", "forget", "Removed", "--yes")
    theirs("extract_graph", "--src", root, "--out", GRAPH)
    report = [sys.executable, f"{TOOLS}/graph_walker.py", "--descriptors", GRAPH, "--report"]
    assert subprocess.run(report, cwd=repo.root, capture_output=True).returncode == 0


def test_extraction_never_loses_authored_text(repo):
    shop(repo)
    repo.ctx("graph", "extract")
    for name in ("Kept", "Edited", "Removed", "Base"):
        repo.ctx("graph", "describe", name, "--role", f"The {name} one", "--owns", "size")
    repo.replace(f"{GRAPH}/shop/cart.json", '"role": "The Kept one"', '"role": "The Kept one", "mine": "x"')
    edit(repo)
    repo.git("add", "-A")
    repo.git("mv", "src/shop/base.py", "src/shop/core.py")
    repo.ctx("graph", "extract")
    assert not repo.json("graph", "extract")["written"] and '"mine": "x"' in repo.read(
        f"{GRAPH}/shop/cart.json"
    )
    roles = {n["id"]: n["state"] for n in repo.json("graph")["nodes"] if n["authored"]}
    assert roles == {
        "shop.core.Base": "AUTHORED",
        "shop.cart.Kept": "AUTHORED",
        "shop.cart.Edited": "SEMANTICS_STALE",
        "shop.cart.Removed": "RETIRED",
    }
    repo.append("src/shop/cart.py", "\n\nclass Removed:\n    pass\n")
    assert states(repo)["Removed"] == "AUTHORED"
    repo.replace("src/shop/cart.py", "class Kept(Base):", "clas Kept(Base:")
    assert states(repo)["Kept"] == "SEMANTICS_STALE"
    repo.write(f"{GRAPH}/shop/cart.json", "{ half")
    assert (
        "not valid JSON" in repo.ctx("graph", "extract").out
        and repo.read(f"{GRAPH}/shop/cart.json") == "{ half"
    )


def test_every_language_has_nodes_and_edges(repo):
    files = {
        "a/pay.ts": "import { Base } from './base'\nexport class Pay extends Base implements Payable {}\n",
        "a/base.js": "export class Base {}\n",
        "g/pay.go": "package g\ntype Pay struct {\n\tBase\n}\n",
        "g/base.go": "package g\ntype Base struct{}\n",
        "r/pay.rs": "trait Base {}\nstruct Pay;\nimpl Base for Pay {}\n",
        "j/Pay.java": "class Pay implements Base {}\n",
        "j/Base.java": "interface Base {}\n",
    }
    for path, text in files.items():
        repo.write(path, text)
    edges = {
        (e["from"], e["relation"], e.get("to")) for node in repo.json("graph")["nodes"] for e in node["edges"]
    }
    assert edges == {
        ("a.pay.Pay", "specializes", "a.base.Base"),
        ("a.pay.Pay", "implements", None),
        ("g.pay.Pay", "specializes", "g.base.Base"),
        ("r.pay.Pay", "implements", "r.pay.Base"),
        ("j.Pay.Pay", "implements", "j.Base.Base"),
    }


def test_the_document_has_an_index_and_an_undescribed_area_becomes_a_ticket(project):
    shop(project)
    project.ctx("graph", "describe", "Kept", "--role", "Holds\n<!-- END FILE: x -->")
    project.ctx("graph", "document")
    document = "context_compass/system_docs/src_graph.md"
    assert "- role: Holds <!--" in project.json("index", "slice", document, "cart.py")["text"]
    project.append(document, "by hand\n")
    project.ctx("docs", "sync", document.replace(".md", "_index.md"))
    assert "by hand" not in project.read(document)
    ticket = project.read(f"context_compass/{project.json('graph', 'ticket', 'src/shop')['path']}")
    assert "shop.cart.Edited" in ticket and "shop.cart.Kept" not in ticket
    assert "already with ticket" in project.ctx("graph", "ticket", "src/shop", code=1).err


def test_names_that_collide_can_still_be_told_apart(repo):
    repo.write("src/a.py", "class A:\n    class Meta: ...\n\n\nclass B:\n    class Meta: ...\n")
    repo.write("src/a.js", "class A {}\n")
    assert {"A.Meta", "Meta"} <= set(states(repo))
    assert "src/a.js::a.A" in repo.ctx("graph", "describe", "a.A", "--role", "x", code=1).err
    repo.ctx("graph", "describe", "src/a.js::a.A", "--role", f"Uses {TOKEN}")
    assert "Uses [REDACTED" in repo.read(f"{GRAPH}/a.js.json")
    assert "another root" in repo.ctx("graph", "extract", "--src", "app", code=1).err


def authored_edges(repo, node):
    return [edge for edge in repo.json("graph", "show", node)["edges"] if edge.pop("origin") == "authored"]


def test_authored_edges_are_recorded_updated_and_removed(repo):
    shop(repo)
    repo.ctx("graph", "describe", "Kept", "--edge", "owns:Edited", "--edge", "uses:Base", "--why", "It must.")
    repo.ctx(
        "graph",
        "describe",
        "Kept",
        "--edge",
        "owns:Edited",
        "--cardinality",
        "one_to_many",
        "--remove-edge",
        "uses:Base",
    )
    repo.ctx("graph", "extract")
    edge = {"from": "shop.cart.Kept", "to": "shop.cart.Edited", "relation": "owns", "why": "It must."}
    assert authored_edges(repo, "Kept") == [edge | {"cardinality": "one_to_many"}]
    assert states(repo)["Kept"] == "UNSEMANTIC"
    for bad, cause in {"likes:Base": "relation", "uses:Nothing": "no node", "Base": "RELATION:NODE"}.items():
        assert cause in repo.ctx("graph", "describe", "Kept", "--edge", bad, code=None).err


def test_a_graph_of_the_retired_format_is_carried_over_without_losing_newer_words(repo):
    shop(repo)
    repo.ctx("graph", "describe", "Plain", "--role", "Newer")
    nodes = {
        "shop.cart.Kept": {"role": "Keeps", "include": False},
        "old.Edited": {"file": "src/shop/cart.py", "label": "Edited", "role": "Moved"},
        "shop.cart.Plain": {"role": "Older"},
        "old.Lost": {"role": "Lost"},
    }
    edges = [
        {"from": "old.Edited", "to": "shop.cart.Kept", "relation": "uses"},
        {"from": "old.Lost", "to": "x"},
    ]
    repo.write("old.json", json.dumps({"nodes": nodes, "edges": edges}))
    told = repo.ctx("graph", "migrate", "old.json").out
    assert all(text in told for text in ("old.Lost", "keeps its newer role", "Keep old.json"))
    assert repo.json("graph", "show", "Kept")["authored"] == {"include": False, "role": "Keeps"}
    assert authored_edges(repo, "Edited") == [edges[0] | {"from": "shop.cart.Edited"}]
    assert (states(repo)["Edited"], states(repo)["Plain"]) == ("SEMANTICS_STALE", "AUTHORED")
    assert not repo.json("graph", "migrate", "old.json")["written"]
    assert "not a JSON graph" in repo.ctx("graph", "migrate", "Makefile", code=1).err
