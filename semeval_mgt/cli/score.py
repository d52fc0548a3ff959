import json
from typing import Any

import click

import semeval_mgt
from semeval_mgt.cli import options


@click.command()
@click.argument("predictions", required=False)
@click.option("--gold", metavar="FILE", help="The labelled file.  [default: the run's input]")
@options.subtask()
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of tables.")
@options.data_dir
@options.split
def score(as_json: bool, **arguments: Any) -> None:
    """Score predictions; by default the newest run."""
    result = semeval_mgt.score(**arguments)
    if as_json:
        click.echo(json.dumps(result.to_dict(), indent=2))
        return
    from semeval_mgt.render.score import score_blocks
    from semeval_mgt.render.terminal import show

    show(score_blocks(result))
