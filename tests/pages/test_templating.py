"""Compiled templates are kept between runs, and never outlive what they were made from."""

from jinja2 import DictLoader, Environment

from sitegen import templating


def test_a_kept_template_gives_way_to_a_new_template_or_new_code(tmp_path, monkeypatch):
    def render(source, stamp, shout):
        monkeypatch.setattr(templating, "_code_stamp", lambda: stamp)
        cache = templating.CompiledTemplates(str(tmp_path))
        environment = Environment(loader=DictLoader({"page": source}), bytecode_cache=cache)
        environment.filters["shout"] = shout
        return environment.get_template("page").render()

    # Jinja applies a filter to a constant as it compiles, which shows whether it compiled again.
    assert render("{{ 'fig'|shout }}", "one", str.upper) == "FIG"
    assert render("{{ 'fig'|shout }}", "one", str.title) == "FIG"
    assert render("{{ 'fig'|shout }}", "two", str.title) == "Fig"
    assert render("{{ 'kiwi'|shout }}", "two", str.title) == "Kiwi"
