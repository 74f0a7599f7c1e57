import pytest

from jaxmod.sources.settings import configured_sources


@pytest.mark.parametrize(
    ("install", "variable", "chosen"),
    [("", "", "global"), ("install", "", "install"), ("install", "variable", "variable")],
)
def test_pips_last_value_that_is_not_empty_wins(index, folder, monkeypatch, install, variable, chosen):
    def url(name):
        return f"{index.url}/{name}" if name else ""

    sections = {"global": url("global"), "install": url(install)}
    text = "".join(f"[{name}]\nindex-url = {value}\nno-index =\n" for name, value in sections.items())
    (folder / "pip.conf").write_text(text)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(folder / "pip.conf"))
    monkeypatch.setenv("PIP_INDEX_URL", url(variable))
    for name in ("UV_DEFAULT_INDEX", "PIP_NO_INDEX"):
        monkeypatch.delenv(name, raising=False)
    assert configured_sources().index == url(chosen)
