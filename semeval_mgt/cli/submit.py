from typing import Any

import click

import semeval_mgt
from semeval_mgt.cli import options
from semeval_mgt.feedback import log


@click.command()
@click.argument("predictions", nargs=-1, required=True)
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="FILE",
    help="The test file, once per prediction file.",
)
@click.option("-o", "--output", required=True, metavar="ZIP", help="The zip to write.")
@options.subtask()
@options.data_dir
def submit(**arguments: Any) -> None:
    """Check predictions and zip them under the official names."""
    for checked in semeval_mgt.submit(**arguments):
        log.info(
            "%s: %d rows from %s.", checked.subtask.submission_file, len(checked.ids), checked.name
        )
    if arguments["output"] != "-":
        options.say(arguments["output"])
