"""`huim generate`."""

from typing import Unpack

import click

from huim.cli.flags import Command, flags
from huim.cli.output import Output, output_flags
from huim.options.generating import GenerateOptions


@click.command(cls=Command)
@flags(GenerateOptions)
@output_flags(("spmf", "csv", "parquet"))
def command(output: Output, **options: Unpack[GenerateOptions]) -> None:
    """Make synthetic baskets for benchmarks.

    They follow IBM's Quest generator, with log-normal prices and uniform quantities. The spmf format has
    a basket a line; csv and parquet have a row for each item of each order.

    T10I4D200K is: huim generate --baskets 200000 -o T10I4D200K.txt
    """
    import polars as pl

    from huim.api.generating import generate
    from huim.generator import export

    generated = generate(**options)
    if output.format == "spmf":
        with output.opened() as sink:
            for text in export.spmf_text(generated):
                sink.write(text.data)
    elif output.format == "csv":
        output.write_all(export.order_lines(generated))
    else:
        output.write(pl.concat(export.order_lines(generated)))
