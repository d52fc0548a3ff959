import click

import semeval_mgt
from semeval_mgt.cli import options


@click.command()
@click.option("--clear", is_flag=True, help="Delete the cached statistics.")
def cache(clear: bool) -> None:
    """Show or clear the cache of token statistics."""
    if clear:
        semeval_mgt.clear_cache()
    info = semeval_mgt.cache_info()
    options.say(f"{info.path}: {info.entries:,} entries, {info.size_bytes / 2**20:,.1f} MiB")
