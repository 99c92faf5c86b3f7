"""Replies that are read with their question. All are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from sentiforge.eval.extract import extract

COUNT = ("number", [], 'How many "neutral" posts are there in the week of 2024-06-24?')
ALL = ("number", [], 'How many entries are labelled "negative"?')
ONE = ("number", [], "How many entries have exactly one label?")
BEHIND = ("number", [], 'How many entries is "positive" behind the most common label?')
SUM = ("number", [], 'How many entries are labelled "positive" or "neutral"?')
NAMED = ("number", [], 'How many entries with target "Windows 10" are labelled "negative"?')
SHARE = ("percentage", [], 'What percentage of the posts in May 2024 are "positive"?')
APART = ("percentage", [], 'How many percentage points apart are the shares of "joy" and "fear"?')
MOVE = (
    "label",
    ["rose", "fell", "held"],
    'Did the "negative" share rise, fall or hold (move under 5 points) from May 2021 to June 2021?',
)
LOWEST = ("label", ["Ashford", "Birch"], 'Which listed branch has the lowest "negative" share?')
PEAK = ("label", ["April 2024", "May 2024"], 'Which listed month had the highest "joy" share?')
WEEK = ("label", ["2024-11-04", "2024-11-11"], 'In which listed week was the "joy" share highest?')
CASES = [
    (COUNT, "12", "In the week of June 24, 2024, there are 12 neutral posts."),
    (COUNT, "12", "The week of 24 June 2024 has 40 posts, of which 12 are neutral."),
    (COUNT, "12", "12 neutral posts (2024-06-24 to 2024-06-30)."),
    (COUNT, "12", "I count 12 neutral posts, 20 positive and 8 negative.\n\n**12**"),
    (COUNT, None, "There are 12 neutral posts, or 13 if the last one counts."),
    (COUNT, None, "There are 20 positive posts."),
    (ALL, None, "In the first half 6 are negative. In the second half I see 8."),
    (ALL, None, "12 are negative. Including 2 borderline cases brings it to 14."),
    (ALL, "12", "**50** entries were reviewed, and 12 are negative.\n\nAnswer: 12"),
    (ALL, None, "**50** entries were reviewed, and 12 are negative."),
    (MOVE, "held", "It increased slightly (+2 points), so effectively unchanged."),
    (MOVE, None, "It dropped 1 point, basically flat."),
    (LOWEST, None, "Ashford, at 44%, is well above Birch."),
    (ONE, "31", "31 entries have exactly one label."),
    (BEHIND, None, "There are 10 positive entries and 25 negative ones."),
    (BEHIND, "15", "Negative leads with 25 and positive has 10, so positive is 15 entries behind."),
    (SUM, "30", "Positive: 18\nNeutral: 12\nTotal: 30"),
    (SUM, None, "Positive: 18\nNeutral: 12\nNegative: 20\nTotal: 50"),
    (SUM, "30", "18 positive + 12 neutral = 30 entries"),
    (NAMED, "4", "Windows 10 has 4 negative entries."),
    (SHARE, "30", "12 of the 40 posts in May 2024 are positive, which is 30%."),
    (SHARE, "30", "In May 2024, 30% of posts are positive. Another 45% are negative."),
    (SHARE, None, "In May 2024, 70% of posts are not positive."),
    (APART, "15", "Joy is 40% and fear is 25%, so they are 15 percentage points apart."),
    (APART, "15", "Joy is 40% and fear is 25%, a gap of 15 points."),
    (MOVE, "fell", "Fall."),
    (MOVE, "rose", "The negative share rose from 20% in May 2021 to 35% in June 2021."),
    (MOVE, "held", "It rose by 2 points, which is under 5, so it held."),
    (MOVE, "held", "The change falls within 5 points, so it held steady."),
    (MOVE, None, "It rose by only 2 points, which is under the threshold."),
    (MOVE, None, "It did not rise."),
    (LOWEST, "Birch", "Ashford: 44%\nBirch: 23%\n\nBirch has the lowest share."),
    (LOWEST, "Birch", "Ashford is highest (44%) and Birch is lowest (23%)."),
    (LOWEST, None, "Ashford is higher than Birch."),
    (LOWEST, None, "Any but Birch"),
    (LOWEST, None, "All except Birch."),
    (LOWEST, None, "They are level, apart from Ashford."),
    (LOWEST, None, "The highest is Ashford."),
    (LOWEST, None, "Ashford and Birch are tied for lowest."),
    (LOWEST, None, "Ashford (44%), Birch (23%)"),
    (PEAK, "May 2024", "Peaked in May (46%), up from 28% in April 2024"),
    (PEAK, "May 2024", "It may be close, but May had the highest share."),
    (PEAK, None, "May 2023 had the highest share."),
    (WEEK, "2024-11-11", "The week of November 11–17, 2024."),
    (WEEK, "2024-11-11", "The week starting 11th November"),
]


@pytest.mark.parametrize(("asked", "expected", "reply"), CASES)
def test_the_question_is_not_the_answer(asked, expected, reply):
    answer_type, choices, question = asked
    assert extract(reply, answer_type, choices, question=question) == expected


def test_replies_by_a_model_that_never_saw_the_reader():
    lines = Path(__file__).with_name("model_written_replies.jsonl").read_text(encoding="utf-8")
    rows = [json.loads(line) for line in lines.splitlines()]
    readings = [
        (extract(x["reply"], x["answer_type"], x["choices"], question=x["question"]), x)
        for x in rows
    ]
    assert [(got, row) for got, row in readings if got not in (None, row["expected"])] == []
    assert sum(got is not None for got, _ in readings) >= 174
