import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxmod.base.errors import JaxmodError
from jaxmod.base.versions import Range, Version, parse_cuda, parse_cudnn, parse_range, parse_version


@pytest.mark.parametrize(
    ("parse", "pasted", "meant"),
    [
        (parse_version, "535.104.05", "535.104.05"),
        (parse_version, " R418 ", "418"),
        (parse_version, "v0.4.28", "0.4.28"),
        (parse_cuda, "12.x", "12"),
        (parse_cuda, "12.4.*", "12.4"),
        (parse_cuda, "12030", "12.3"),
        (parse_cudnn, "8907", "8.9.7"),
        (parse_cudnn, "7605", "7.6.5"),
        (parse_cudnn, "91002", "9.10.2"),
        (parse_cudnn, "9.10", "9.10"),
    ],
)
def test_pasted_versions(parse, pasted, meant):
    assert str(parse(pasted)) == meant


@pytest.mark.parametrize("text", ["", "x", "1..2", "12.", "1.x.2", "-1", "\N{ARABIC-INDIC DIGIT ONE}", "9" * 5000])
def test_other_text_is_refused(text):
    with pytest.raises(JaxmodError):
        parse_version(text)


VERSIONS = st.lists(st.integers(0, 3), min_size=1, max_size=3).map(lambda parts: Version.of(*parts))
RANGES = st.builds(Range, st.none() | VERSIONS, st.none() | VERSIONS)


@given(RANGES, VERSIONS, st.lists(st.integers(0, 9), min_size=3, max_size=3))
def test_a_short_version_stands_for_all_that_begin_with_it(span, short, rest):
    whole = Version.of(*short, *rest)
    assert span.admits(whole) == span.covers(whole)
    assert span.covers(short) <= span.admits(whole) <= span.admits(short)


@given(RANGES, RANGES, st.lists(st.integers(0, 3), min_size=4, max_size=4))
def test_ranges_intersect_and_read_back(one, other, parts):
    version, both = Version.of(*parts), one & other
    assert both.admits(version) == (one.admits(version) and other.admits(version))
    assert not (both.empty and both.admits(version))
    assert parse_range(str(both)) == both
