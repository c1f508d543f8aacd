"""The files at the top of a suite's site: its front page, its 404, and old addresses."""

from collections.abc import Mapping
from typing import Any

from sitegen.pages import front
from sitegen.pages.environment import asset, environment, script
from sitegen.pages.not_found import script_hash
from sitegen.pages.page import encoded, summary
from sitegen.pages.publication import Publication
from sitegen.pages.registry import Pages
from sitegen.report import suite as words
from sitegen.report.verdicts import Verdict
from sitegen.study.slugs import slug
from sitegen.study.suite import Suite


class Front:
    """`studies` has each study's pages, by its name in the suite."""

    def __init__(self, suite: Suite, publication: Publication, studies: Mapping[str, Pages]):
        self._suite, self._studies = suite, studies
        self._reports = {name: pages.context.report for name, pages in studies.items()}
        self.publication = publication
        self.base_url = publication.address(suite.settings.base_url)
        self.verdict: Verdict = words.headline(self._reports)
        self.moved_script = asset("moved", script("moved").encode())
        self._moved: dict[str, str] = {}
        if former := suite.settings.formerly:
            old = (*studies[former].paths(bulk=False), *studies[former].paths(bulk=True))
            taken = {*map(slug, studies), "404.html"}
            self._moved = {
                path: f"{slug(former)}/{path}" for path in old if path.split("/")[0] not in taken
            }

    def paths(self) -> list[str]:
        return [*dict.fromkeys(["index.html", "404.html", self.moved_script.path, *self._moved])]

    def file(self, path: str) -> bytes | None:
        if path == self.moved_script.path:
            return self.moved_script.data
        if path == "index.html":
            values = front.values(self._reports)
            return self._html("front.html", path, self.verdict, intro=self._suite.intro, **values)
        if path == "404.html":
            finder = "" if self.base_url else script("lost")
            lost = Verdict("There is no such page", "The address may be mistyped, or out of date.")
            titles = {slug(name): text for name, text in words.titles(self._reports).items()}
            values = {"finder": finder, "finder_hash": script_hash(finder), "titles": titles}
            return self._html("404.html", path, lost, root=self.base_url or "", **values)
        if path in self._moved:
            return self._html("moved.html", path, Verdict("This page has moved"))
        return None

    def _html(self, template: str, path: str, lede: Verdict, **values: Any) -> bytes:
        shared = {
            "page": {"title": lede.headline.rstrip(":.")},
            "lede": lede,
            "path": path,
            "root": "../" * path.count("/"),
            "description": summary(str(lede)),
            "site": self,
            "settings": self._suite.settings,
            "card": f"{slug(next(iter(self._studies)))}/card.png",
            "moved_to": self._moved.get(path),
        }
        return encoded(environment().get_template(f"suite/{template}").render(shared | values))
