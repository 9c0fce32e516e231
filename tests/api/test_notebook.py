"""The documented notebook runs in a Jupyter kernel, and the documented Python examples run."""

import re
from pathlib import Path

import nbformat
from harness import generate_exports, to_long_table
from nbclient import NotebookClient
from publisher_server import build_wdi_zip

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"
ASSERTION_CELL = """
truth = pd.Series(ability[-1], locations)
assert ranking.set_index("location").eci.corr(truth, method="spearman") > 0.9
assert len(panel) == 440 and 0.5 < slope < 1.1
"""


def test_notebook_produces_a_ranking_a_panel_and_a_figure(tmp_path):
    notebook = nbformat.read(DOCS_DIRECTORY / "notebook.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(ASSERTION_CELL))
    client = NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})
    messages = []
    process_message = client.process_message
    client.process_message = lambda message, *arguments: (
        messages.append(message) or process_message(message, *arguments)
    )
    client.execute()

    displays = [message["content"].get("data", {}) for message in messages]
    html_outputs = [data.get("text/html", "") for data in displays]
    assert any("<progress" in markup for markup in html_outputs)
    assert any("Most complex of 40" in markup for markup in html_outputs)
    assert any("application/vnd.plotly.v1+json" in data for data in displays)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.name for output in outputs if output.output_type == "stream"] == ["stdout"]
    assert list(tmp_path.iterdir()) == []


def run_documented_python():
    """Execute the Python blocks of python.md in one namespace, and return it."""
    text = (DOCS_DIRECTORY / "python.md").read_text("utf-8")
    namespace = {}
    for block in re.findall(r"^```python\n(.*?)^```", text, re.S | re.M):
        exec(block, namespace)
    return namespace


def test_documented_python_runs_on_real_files(shared_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("exports_hs92_2019.parquet").symlink_to(shared_data / "atlas/exports_hs92_2019.parquet")
    Path("API_NY.GDP.PCAP.KD.zip").symlink_to(shared_data / "gdp/wdi_constant_usd.zip")
    solution = run_documented_python()["result"]
    assert solution.table("eci", eci_rank=1).location.to_list() == ["JPN"]


def test_documented_python_runs_on_generated_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    countries = ["KEN", "GHA", "VNM", "IND", "PER", "ARG", "BRA", "MEX", "POL", "FRA", "DEU", "JPN"]
    to_long_table(generate_exports(1), 2019, countries).to_parquet("exports_hs92_2019.parquet")
    gdp = build_wdi_zip("GDP per capita (constant 2015 US$)", "NY.GDP.PCAP.KD", 1000)
    Path("API_NY.GDP.PCAP.KD.zip").write_bytes(gdp)
    ranking = run_documented_python()["result"].table("eci").set_index("location").eci
    assert len(ranking) == len(countries)
    assert ranking["JPN"] > 0 > ranking["KEN"]
