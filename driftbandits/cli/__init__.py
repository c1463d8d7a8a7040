"""The `driftbandits` command. Each subcommand imports what it needs only when it runs."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

from driftbandits.cli import check, listing, live, price, reproduce, run, split, tune
from evaluation.text import printable

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("price")(price.price)
app.command("run")(run.run)
app.command("report")(run.report)
app.command("tune")(tune.tune)
app.command("reproduce")(reproduce.reproduce)
app.command("split")(split.split)
app.command("check")(check.check)
app.command("list")(listing.list_names)
app.add_typer(live.app, name="live")


def show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print("driftbandits", metadata.version("driftbandits"))
        raise typer.Exit


@app.callback()
def driftbandits(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Compare agents on bandit problems whose best action keeps moving."""


def main(arguments: list[str] | None = None) -> None:
    """Run the command. Bad input ends in one message and status 2, not in a traceback."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())  # For module:Class, as with `python -m`.
    if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows, a pipe would be in cp1252.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    messages = logging.StreamHandler()
    logging.getLogger("driftbandits").addHandler(messages)
    try:
        app(arguments, prog_name="driftbandits")
    except (ValueError, TypeError, OSError, ImportError) as error:
        print("Error:", printable(str(error), keep="\n"), file=sys.stderr)
        sys.exit(2)
    finally:
        logging.getLogger("driftbandits").removeHandler(messages)
