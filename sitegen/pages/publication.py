"""Where a site will stand, and what it links to."""

import re
from dataclasses import dataclass

from sitegen.errors import SitegenError, quote
from sitegen.redaction import credential_in
from sitegen.study.settings import WEB_ADDRESS
from sitegen.study.slugs import slug
from sitegen.study.suite import Suite


@dataclass(frozen=True)
class Publication:
    """Where the site will stand."""

    base_url: str | None = None
    # Label to address, for related sites.
    links: tuple[tuple[str, str], ...] = ()
    # Whether a suite's front page is in the folder above.
    in_suite: bool = False

    def __post_init__(self) -> None:
        if kind := credential_in(repr(self)):
            raise SitegenError(
                f"The base URL or a link has what looks like {kind}, which the site would publish. "
                "Take it out."
            )
        if self.base_url and not re.match(WEB_ADDRESS, self.base_url):
            raise SitegenError(f"Write the base URL {quote(self.base_url)} as https://host/path/.")
        for _, address in self.links:
            if not re.match(r"https?://|[\w.~-][\w./~#-]*$", address):
                raise SitegenError(
                    f"Write the link {quote(address)} as https://…, or as a path with no leading /."
                )

    def address(self, stated: str | None) -> str | None:
        """The site's address, ending in a slash. `stated` is the one in its settings, if any."""
        address = self.base_url or stated
        return address and f"{address.rstrip('/')}/"

    def of_study(self, suite: Suite, name: str) -> "Publication":
        """Where one study of this suite will stand."""
        top = self.address(suite.settings.base_url)
        links = ((text, href if "://" in href else f"../{href}") for text, href in self.links)
        return Publication(top and f"{top}{slug(name)}/", tuple(links), in_suite=True)
