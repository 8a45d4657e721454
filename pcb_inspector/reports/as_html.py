"""A report as one HTML file, which needs and fetches nothing else."""

from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined

from pcb_inspector.reports import blocks
from pcb_inspector.reports.blocks import Document


def render(document: Document) -> bytes:
    loader = PackageLoader("pcb_inspector.reports", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    environment.tests["a"] = isinstance
    page = environment.get_template("report.html").render(document=document, blocks=blocks)
    return page.encode(errors="backslashreplace")
