"""An audit, laid out for the terminal."""

from collections.abc import Iterable

from rich.bar import Bar
from rich.console import Console
from rich.table import Table

from autograder.workflow.audit import Report


def print_audit(reports: Iterable[Report]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    for report in reports:
        options = "".join(f", {name} = {value}" for name, value in report.options.items())
        console.print(" ".join([*report.questions, report.kind + options]), style="bold")
        work, table = report.work, Table(box=None, show_header=False)
        rows = [
            ("Distinct", report.distinct / report.variants, f"of {report.variants} variants"),
            ("  up to renaming", report.distinct_up_to_renaming / report.variants, ""),
        ]
        for guess in report.guesses:
            label = f"Best guess ({guess.part})" if guess.part else "Best guess"
            rows.append((label, guess.score, f"earned by {guess.answer[:24]}"))
        for guide in report.guides:
            rows.append((f"From other parts ({guide.part})", guide.score, guide.rule))
        rows += [(m.name, m.loses_marks, f"caught; scores {m.score:.0%}") for m in report.methods]
        for label, share, note in rows:
            bar = Bar(1, 0, share, width=16, color="cyan") if console.encoding == "utf-8" else ""
            table.add_row(label, bar, f"{share:4.0%}", note)
        console.print(table)
        console.print(
            f" Work: {work.low} to {work.high} steps (5th to 95th percentile). "
            f"A draw takes {report.draw_milliseconds} ms."
        )
        for finding in report.unavoidable:
            console.print(f" Unavoidable: {finding}", style="yellow")
        for finding in report.unfair:
            console.print(f" UNFAIR: {finding}", style="red")
        console.print()
