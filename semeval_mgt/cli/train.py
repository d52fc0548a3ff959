from typing import Any

import click

import semeval_mgt
from semeval_mgt.cli import options


@click.command()
@options.training
@click.option("--recipe", metavar="FILE", help="Values from `tune`; options override them.")
@click.option("--resume", is_flag=True, help="Go on from the last checkpoint.")
@options.force
def train(**arguments: Any) -> None:
    """Fit a system and save it.

    Recipe values default to the system's own. Without TRAIN, the official file is used.
    """
    semeval_mgt.train(**options.given(arguments))
    options.say(arguments["output"])
