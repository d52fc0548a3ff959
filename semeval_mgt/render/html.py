"""The report as one page that needs no network and runs no script."""

import base64
from importlib.resources import files

import jinja2

from semeval_mgt.render.blocks import harmless
from semeval_mgt.render.plots import figure_bytes, score_figures
from semeval_mgt.render.report import error_blocks, threshold_blocks, training_blocks
from semeval_mgt.render.score import score_blocks
from semeval_mgt.workflows.report import Report

MOST_ERRORS = 25


def report_page(report: Report) -> str:
    figures = score_figures(report.scores) if report.scores else {}
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    template = environment.from_string(
        (files(__package__) / "report.html.jinja").read_text("utf-8")
    )
    page = template.render(
        title=report.result.predictions,
        score=score_blocks(report.result),
        figures={
            name: base64.b64encode(figure_bytes(f, "svg")).decode() for name, f in figures.items()
        },
        details=(threshold_blocks(report.scores) if report.scores else [])
        + training_blocks(report),
        errors=error_blocks(report, MOST_ERRORS),
    )
    return harmless(page)
