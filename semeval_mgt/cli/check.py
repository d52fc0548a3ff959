import click

import semeval_mgt
from semeval_mgt.cli import options
from semeval_mgt.errors import MgtError


@click.command()
@click.argument("predictions", nargs=-1, required=True)
@click.option("--input", "input_file", metavar="FILE", help="The file whose ids must all be there.")
@options.subtask()
def check(predictions: tuple[str, ...], input_file: str | None, subtask: str | None) -> None:
    """Validate prediction files without gold."""
    faults = []
    for path in predictions:
        try:
            checked = semeval_mgt.check(path, input_file, subtask=subtask)
        except MgtError as error:
            faults.append(str(error))
        else:
            options.say(
                f"{checked.name}: {len(checked.ids):,} rows, valid for {checked.subtask.name}."
            )
    if faults:
        raise MgtError("\n".join(dict.fromkeys(faults)))
