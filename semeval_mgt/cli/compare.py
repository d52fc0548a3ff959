import json
from typing import Any

import click

import semeval_mgt
from semeval_mgt.cli import options


@click.command()
@click.argument("predictions", nargs=-1, required=True)
@options.gold
@click.option("--scores", multiple=True, metavar="FILE", help="Scores, once per prediction file.")
@click.option("--seeds", is_flag=True, help="The files are runs of one system: give mean ± SD.")
@click.option("--json", "form", flag_value="json", help="Print JSON.")
@click.option("--markdown", "form", flag_value="markdown", help="Print a Markdown table.")
@click.option("--latex", "form", flag_value="latex", help="Print a LaTeX table.")
@options.subtask()
def compare(form: str | None, **arguments: Any) -> None:
    """Compare prediction files on one gold."""
    from semeval_mgt.render.compare import comparison_blocks
    from semeval_mgt.render.markup import latex, markdown
    from semeval_mgt.render.terminal import show

    comparison = semeval_mgt.compare(**arguments)
    if form == "json":
        click.echo(json.dumps(comparison.to_dict(), indent=2))
    elif form:
        click.echo((latex if form == "latex" else markdown)(comparison_blocks(comparison)))
    else:
        show(comparison_blocks(comparison))
