"""The script that saves a case page as a picture. A file for every case would double a site."""

import json

from sitegen.charts import palette
from sitegen.pages.context import Context
from sitegen.pages.environment import Asset, asset, script, style
from sitegen.report import formats, small_print


def export_script(context: Context, linked_style: Asset) -> Asset:
    """export.js, with what a case's own page does not say.

    It holds `linked_style` too, because a script cannot read a stylesheet from file://.
    """
    report, source = context.report, context.source
    facts = {
        "title": source.title,
        "basis": small_print.joined(
            f"One case of {formats.number(report.figures.cases)}.",
            small_print.versions(report, report.figures.ranked),
        ),
        "source": source.line,
        "address": source.address,
        "paper": palette.PAPER,
        "css": linked_style.data.decode() + str(style("export")),
    }
    return asset(
        "export", f"{{\nconst study = {json.dumps(facts)};\n{script('export')}}}\n".encode()
    )
