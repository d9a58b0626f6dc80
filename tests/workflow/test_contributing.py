"""The additions that docs/contributing.md walks through, made and then taken out again."""

import re

import pandas as pd
import pytest

from tests.workflow.conftest import ROOT, Checkout

pytestmark = pytest.mark.workflow
DECLARED_IN = {
    "BUILT_IN": "paper/benchmark/methods.py",
    "SIMULATIONS": "paper/simulations/catalogue.py",
    "FIGURES": "paper/report/figures/catalogue.py",
}


def test_a_method_a_simulation_and_a_figure_need_one_declaration_each(checkout, copied, tmp_path):
    edited, results = Checkout(tmp_path / "edited"), copied / "results/demo"
    before = {path.name for path in results.glob("[ft]*/*")}
    page = (ROOT / "docs/contributing.md").read_text("utf-8")
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.S):
        file = edited.folder / "src/rocarc" / DECLARED_IN.get(name, name)
        if name in DECLARED_IN:
            code = re.sub(rf"(?ms)^({name} = {{.*?)^}}", rf"\1{code}}}", file.read_text("utf-8"))
        file.write_text(code, "utf-8")

    edited.run("demo", "--directory", copied)
    added = {path.name for path in results.glob("[ft]*/*")} - before
    assert added == {"coins.csv", "heads.pdf", "heads.png"}
    assert "ten tosses" in (results / "report.html").read_text("utf-8")
    assert "medians" in set(pd.read_csv(results / "tables/auc_differences.csv")["method"])

    checkout.run("demo", "--directory", copied)
    assert {path.name for path in results.glob("[ft]*/*")} == before
    assert "medians" not in (results / "tables/auc.csv").read_text()
