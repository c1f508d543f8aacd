"""Numbers and names as text for readers. An unknown value is never shown as zero."""

from collections.abc import Iterable, Sequence

from sitegen.errors import plural as plural
from sitegen.report.abridge import abridged
from sitegen.scoring.stats import Interval, Share

UNKNOWN = "unknown"
UNDEFINED = "n/a"
CLOCKS = {"model_ms": "request time", "wall_ms": "end-to-end time"}


def percent(value: Share | float | None, digits: int = 1) -> str:
    fraction = value.value if isinstance(value, Share) else value
    if fraction is None:
        return UNDEFINED
    if fraction in (0, 1):
        return f"{fraction:.0%}"
    # Rounding must not turn a few mistakes into none.
    step = 10 ** -(digits + 2)
    if fraction < step / 2:
        return f"<{step:.{digits}%}"
    return f">{1 - step:.{digits}%}" if fraction >= 1 - step / 2 else f"{fraction:.{digits}%}"


def percent_range(interval: Interval | None, digits: int = 1) -> str:
    return " to ".join(percent(end, digits) for end in interval) if interval else UNDEFINED


def points(difference: float) -> str:
    return f"{abs(difference) * 100:.1f} points"


def signed(difference: float) -> str:
    text = f"{difference * 100:+.1f}"
    return "0.0" if text[1:] == "0.0" else text.replace("-", "−")


def signed_range(interval: Interval) -> str:
    return " to ".join(map(signed, interval))


def p_value(p: float) -> str:
    return "p\u00a0<\u00a00.001" if p < 0.001 else f"p\u00a0=\u00a0{p:.3f}"


def out_of(share: Share) -> str:
    return f"{share.count:,} of {share.of:,}"


def counted(share: Share) -> str:
    """What goes under a percentage."""
    return "estimated" if share.estimated and share.of else out_of(share)


def number(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def decimal(value: float | None, digits: int = 3) -> str:
    if value is None:
        return UNDEFINED
    if 0 < value < 10**-digits:
        return f"{value:.1g}" if value >= 1e-4 else "<0.0001"
    return f"{value:.{digits}f}".replace("-", "−")


def tenths(low: float, high: float) -> str:
    return f"{low:.1f} to {high:.1f}"


def as_saved(value: float | None) -> str:
    """Two decimals, or up to four if more were saved."""
    if value is None:
        return UNKNOWN
    if 0 < value < 0.00005:
        return "<0.0001"
    text = f"{value:.4f}"
    return text[:-2] + text[-2:].rstrip("0")


def duration(ms: float | None) -> str:
    if ms is None:
        return UNKNOWN
    if ms < 100:
        return f"{ms:.0f} ms" if ms >= 10 else f"{ms:.2g} ms"
    if ms < 100_000:
        return f"{ms / 1000:.2f} s"
    return f"{ms / 60_000:.1f} min" if ms < 6_000_000 else f"{ms / 3_600_000:,.1f} h"


def dollars(usd: float | None) -> str:
    if usd is None:
        return UNKNOWN
    if usd == 0 or usd >= 0.1:
        return f"${usd:,.2f}"
    zeros = -int(f"{usd:e}".partition("e")[2])
    return f"${usd:.{zeros + 1}f}"


def times(ratio: float | None) -> str:
    if ratio is None:
        return UNKNOWN
    return f"{ratio:,.0f}" if ratio >= 9.995 else f"{ratio:.2f}" if ratio >= 0.1 else f"{ratio:.2g}"


def listed(items: Sequence[str], most: int = 5, last: str = "and") -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} others"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def shorten(text: str, length: int) -> str:
    """Cuts between words, unless that would lose over a third of the room."""
    text = " ".join(text[: 4 * length].split())
    if len(text) <= length:
        return text
    end = text.rfind(" ", 2 * length // 3, length)
    return f"{text[: end if end > 0 else length - 1].rstrip()}…"


def clip(name: str, length: int = 44, among: Iterable[str] = ()) -> str:
    """Shortens a name, keeping the part that tells it from the names that it stands `among`."""
    return name if len(name) <= length else abridged(frozenset([name, *among]), length)[name]


def printable(text: str) -> str:
    """Replaces control characters with spaces, which a terminal or XML would act on or refuse."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def markdown_text(text: str) -> str:
    return "".join(f"\\{c}" if c in "\\`*_[]<>|&~$@#!" else c for c in printable(text))


def file_size(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{max(1, round(size / 1e3))} kB"
