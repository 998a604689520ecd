import io
import math
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageChops

from bot.features.charts import scales
from bot.features.charts.plot import draw
from bot.features.charts.sheet import Sheet

pytestmark = pytest.mark.slow

BLUE, GRAY = (31, 119, 180), (128, 128, 128)
NUMBERS = st.floats(-9e14, 9e14)


def opened(png):
    return Image.open(io.BytesIO(png))


def columns_in(colour, png):
    """Returns the top and the bottom of the colour in each column of pixels that has it."""
    picture = opened(png)
    other = ImageChops.difference(picture, Image.new("RGB", picture.size, colour))
    same = other.convert("L").point(lambda level: level == 0)
    boxes = {x: same.crop((x, 0, x + 1, same.height)).getbbox() for x in range(same.width)}
    return {x: (box[1], box[3]) for x, box in boxes.items() if box}


def test_bars_stand_on_zero_and_are_as_tall_as_their_values():
    png = draw("", ["a", "b", "c"], {"": [100, 50, -25]}, "bar")
    (top, zero), (half, also_zero), (below, bottom) = dict.fromkeys(columns_in(BLUE, png).values())
    assert [also_zero, below] == pytest.approx([zero, zero], abs=1)
    assert [(zero - half) * 2, (bottom - zero) * 4] == pytest.approx([zero - top] * 2, abs=6)


@pytest.mark.parametrize("labels", [("2027-01-05", "2027-01-01", "2027-01-02"), ("5", "1", "2")])
def test_days_and_numbers_stand_at_their_true_distances(labels):
    line = columns_in(BLUE, draw("", labels, {"": [1, 1, 9]}))
    peak = min(line, key=lambda x: line[x][0])
    assert (peak - min(line)) / (max(line) - min(line)) == pytest.approx(1 / 4, abs=0.02)


def test_a_missing_value_breaks_the_line():
    line = columns_in(BLUE, draw("", list("abcde"), {"": [1, 2, math.nan, 2, 1]}))
    assert (min(line) + max(line)) // 2 not in line and len(line) > 400


def test_a_goal_beyond_the_last_day_and_value_is_in_view():
    goal = [(date(2027, 1, 1), 84), (date(2027, 6, 1), 70)]
    png = draw("", ["2027-01-01", "2027-02-01"], {"": [84, 83]}, goal=goal)
    dashes = columns_in(GRAY, png)
    assert max(columns_in(BLUE, png)) < 400 and len([x for x in dashes if x > 400]) > 300


def test_hebrew_runs_from_the_right():
    whole, by_letter = Sheet(99, 50), Sheet(99, 50)
    whole.text((10, 25), "אב", "lm")
    by_letter.text((10, 25), "ב", "lm")
    one, other = (opened(sheet.as_png()).crop((0, 0, 24, 50)) for sheet in (whole, by_letter))
    assert one.tobytes() == other.tobytes() and one.getextrema()[0][0] < 99


@settings(max_examples=25, deadline=None)
@given(st.data(), st.sampled_from(["line", "bar"]), st.text(max_size=100), st.text(max_size=30))
def test_any_chart_is_drawn_and_stays_on_the_sheet(data, kind, title, unit):
    one_label = [st.dates().map(str), st.integers().map(str), st.text("Wi $\n", max_size=24)]
    labels = data.draw(st.one_of(st.lists(one, min_size=1, max_size=30) for one in one_label))
    values = st.lists(NUMBERS | st.just(math.nan), min_size=len(labels), max_size=len(labels))
    series = data.draw(st.dictionaries(st.text(max_size=90), values, min_size=1, max_size=4))
    picture = opened(draw(title, [label[:24] for label in labels], series, kind, unit))
    left, _, right, bottom = ImageChops.invert(picture).getbbox()
    assert left > 0 and right < picture.width and bottom < picture.height


@given(st.lists(NUMBERS, max_size=3), st.booleans())
def test_an_axis_holds_its_values_and_names_a_few_different_numbers(values, from_zero):
    low, high = scales.span_of(values, from_zero)
    names = list(scales.round_numbers(low, high).values())
    assert all(low - 1e-18 <= value <= high + 1e-18 for value in values)
    assert 3 <= len(set(names)) == len(names) <= 10


@given(st.dates(), st.integers(1, 5000))
def test_an_axis_names_a_few_of_its_days(last, count):
    first = date.fromordinal(max(1, last.toordinal() - count))
    assert 1 + (first < last) <= len(days := scales.round_days(first, last)) <= 7
    assert (first - days[0]).days <= count / 14 and days[-1] <= last


def test_numbers_on_an_axis_are_round_and_plain():
    assert [*scales.round_numbers(-0.25, 0.75).values()] == ["−0.2", "0.0", "0.2", "0.4", "0.6"]
    assert [*scales.round_numbers(0, 2e6).values()][-2:] == ["1 500 000", "2 000 000"]
