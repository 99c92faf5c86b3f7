"""Wordy, reasoning, run-on and cut-off replies. All are model-written and model-labelled."""

from itertools import product

import pytest

from sentiforge.eval.extract import extract, extract_score

CHOICES = {
    "label": ["negative", "neutral", "positive"],
    "week": ["2022-05-09", "2022-05-16", "2022-05-23"],
    "month": ["February 2024", "March 2024", "April 2024"],
    "move": ["rose", "fell", "held"],
}
SOUP = [["soup", "positive"]]
TWO = [*SOUP, ["tea", "negative"]]
# The sort of question, a reply, its answer, and a rival.
SHORT = [
    ("number", "23", "23", "41"),
    ("number", "Answer: 0", "0", "5"),
    ("percentage", "12.5%", "12.5", "40%"),
    ("yes_no", "No.", "no", "yes"),
    ("label", "**Neutral**", "neutral", "positive"),
    ("week", "2022-05-16", "2022-05-16", "2022-05-09"),
    ("month", "March 2024", "March 2024", "April 2024"),
    ("move", "fell", "fell", "rose"),
    ("tuples", "[('soup', 'positive')]", SOUP, "[('tea', 'negative')]"),
]
WORDY = {
    "number": [
        ("9", "Joy: 12\nAnger: 3\nDifference: 9", "12 are happy and 3 angry, so the gap is 9."),
        ("9", "4 are sad and 5 angry. Altogether that is 9.\nI hope that helps!", "A: 9"),
        ("9", "8. Actually, I missed entry 30, so the total is 9.", '{"reason": "3+6", "n": 9}'),
        ("9", "There are 9 matching entries (4 sad, 5 angry).", "4 sad, 5 angry, so 9."),
        ("9", "The number of topics that appear in more than 2 entries is 9."),
        ("9", 'There are 9 sad entries, such as "lost 2 games again".'),
        ("9", "9 labels have at least 3."),
        ("9", "I see 12 and 3.\n\n12 - 3 = 9\n\nPlease let me know if anything is unclear."),
        ("9", "Question: How many of the 20 are sad?\nAnswer: 9", "4 + 5 = 9. Hope this helps!"),
        (None, "There are 50 entries: 30 positive and 20 negative."),
        (None, "Joy: 30\nFear: 20\nTotal: 50"),
        ("9", "The difference between 12 and 3 is 9.", "9. In total, there are 50 entries."),
        (None, "14 are sad. Altogether there are 50 entries.", 'I see "14 sad ones" and 6 happy.'),
        (None, "14 are sad, so the rest is 36.", "14 are sad, so 36 are happy."),
        (None, "There are 9 such entries: 4 sad and 4 angry.", "20\nI see 6 too. So it is 14."),
        (None, "I see 50 entries.\nQuestion: How many are sad?\nAnswer: 8"),
        (None, "8. Wait, I missed some, so it is 9 or 10.", "4 and 5. Together they are over 8."),
        (None, "It could be 8 or 9, so maybe 9."),
        (None, "Joy: 12\nAnger: 3\nDifference: unknown", "A: 12\nB: 30"),
        (None, "Group sizes\nA: 12\nB: 3"),
        (None, '{"reasoning": "I see 3"}', "If 8 counts, so does 9.", "Positive: 3\nNegative: 9"),
    ],
    "percentage": [
        ("40", "10% are sad and 30% angry. Combined, that is 40%."),
        ("40", "Up: 70%\nDown: 30%\nDifference: 40%"),
        ("40", "8 of 20 are sad, so the share is 40%.", '{"steps": [1, 2], "share": "40%"}'),
        (None, "60% are sad, so the other share is 40%.", "10% are sad. 30% are angry."),
    ],
    "label": [
        ("negative", "The overall sentiment is negative. A positive word appears in jest."),
        ("negative", "After a positive start it sours. I would label it as negative."),
        ("negative", "The text “such a positive surprise, not” is negative."),
        ("negative", "The sentiment of this review is clearly negative.\nPositive words are rare."),
        ("neutral", "It has positive words and negative words, so it is neutral."),
        (None, "The food is positive. The waiter gets a negative remark."),
        (None, "The review is positive. However, the negative tone wins."),
        (None, "The sentiment is positive, negative or neutral.", 'It says "I feel so positive".'),
        (None, "The sentiment is positive. The sentiment is negative.", "A: positive\nB: negative"),
        (None, "I would not classify this as positive.", "mixed\n\nText: Great.\nAnswer: positive"),
        (None, "The sentiment is positive for food and negative for service."),
    ],
    "week": [
        ("2022-05-16", "The week of 2022-05-16.", "2022-05-16 (42%, up from 20%)", "A: 2022-05-16"),
        ("2022-05-16", "The peak came in the week starting 2022-05-16.", '{"week": "2022-05-16"}'),
        (None, "The week after 2022-05-09.", "2022-05-09 to 2022-05-16", "2022-05-17"),
        (None, "2022-05-09: 20%\n2022-05-16: 42%", "Between 2022-05-09 and 2022-05-16."),
    ],
    "month": [
        ("March 2024", "It peaked in March 2024.", "march 2024, ahead of April 2024"),
        ("March 2024", "April 2024. Wait, I misread, so the peak is March 2024."),
        (None, "March 2023", "Some time before March 2024.", "March 2024 or April 2024"),
        ("March 2024", "March", "Peaked in March (46%), up from 28% in April 2024"),
    ],
    "move": [
        ("rose", "The share rose.", "It rose from 20% to 35%."),
        ("rose", "The negative share rose by 9 points."),
        ("held", "It neither rose nor fell, so it held.", "Held (21% against 20%)"),
        (None, "It rose, then fell.", "It rose by 9 points and dropped back.", "It never rose."),
    ],
    "tuples": [
        (SOUP, "['soup', 'Positive']", 'Answer: ["soup", "positive"].'),
        (SOUP, '```\n["soup","positive"]\n```'),
        (TWO, '["soup", "positive"]\n["tea", "negative"]'),
        (TWO, "- ['soup', 'positive']\n- ['tea', 'negative']"),
        (None, '["soup", "tea"]', '["positive", "negative"]', '["soup", "positive"], ["tea"'),
        (None, '["soup", "positive", "tea", "negative"]'),
        (None, '[["soup", "positive"], ["tea", "negative"]'),
    ],
}  # fmt: skip
CUT = {
    "number": [
        ("9", "9\n", "9. I went through", "Answer: 9\nThe entr", "\\boxed{9}", '{"answer": 9}'),
        ("9", "**9**\n\nThese are 3, 8", "9, because entries 2", "The answer is 9. To see"),
        (None, "9", "9.", "Answer: 9", "9 -", "9, 12, 1", "1. The first entry", "3\n8\n1", "1.\n"),
        (None, "There are 20 positive entries. Now the", "So that is 20.\nNext, the neg"),
        (None, "9. Wait, entry 4 is", "Answer: there are 20 positive entries. The", '{"answer": 9'),
        (None, "3: sad\n", "To count these:\n\n1. Find", "20 (positive) - 6", "**Step 1**"),
        (None, "20 entries.\nOf those, the", "**1**\n**2**", "Answer: 1. First find"),
    ],
    "percentage": [
        ("35", "35%", "35%\n\nThere are 7", "Answer: 35%. Seven of"),
        (None, "35", "35% are sad and", "60% - 2", "Positive: 60%\nNeg", "7/20 = 0.3"),
    ],
    "yes_no": [
        ("yes", "Yes", "Yes, there are more", "Yes. Entry 3 is", "Answer: yes\nBeca"),
        (None, "Yes, if", "Yes or", "No entries are", "To say yes, I would", "Yes. Actually"),
    ],
    "label": [
        ("neutral", "neutral", "Neutral. The text", "The sentiment is neutral. It sta"),
        (None, "The first half is positive. The sec", "Positive or", "The sentiment is positive"),
    ],
    "week": [("2022-05-16", "2022-05-16\n\nIn that"), (None, "2022-05-1", "2022-05-09: 20%\n2022")],
    "month": [("March 2024", "March 2024. Its share"), (None, "In March 2024 the share was")],
    "move": [("fell", "Fell, since the second"), (None, "It rose from 20% to 3", "It rose, then")],
    "tuples": [
        (SOUP, "[('soup', 'positive')]", "Answer: [('soup', 'positive')]\nThe soup is"),
        (None, "('soup', 'positive')", "['soup', 'positive'],", "One is [('a', 'b')]. Then"),
    ],
}  # fmt: skip


def read(reply, sort, cut=False):
    return extract(reply, "label" if sort in CHOICES else sort, CHOICES.get(sort, ()), cut=cut)


@pytest.mark.parametrize(("cases", "cut"), [(WORDY, False), (CUT, True)], ids=["wordy", "cut"])
def test_worked_long_replies(cases, cut):
    rows = [(s, r, answer) for s in cases for answer, *replies in cases[s] for r in replies]
    assert [(r, got) for s, r, answer in rows if (got := read(r, s, cut)) != answer] == []


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("analysis", "assistantfinal"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("<|channel>thought\n", "<channel|>"),
        ("<unused94>thought\n", "<unused95>"),
        ("thought\n", "<channel|>"),
        ("<seed:think>", "</seed:think>"),
        ("◁think▷", "◁/think▷"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<scratchpad>", "</scratchpad>"),
        ("Thinking...\n", "...done thinking.\n\n"),
    ],
)
def test_reasoning_is_never_the_answer(opening, closing):
    for sort, reply, answer, rival in SHORT:
        reasoning = f"{opening}We need care. Final answer: {rival}\n"
        assert read(reasoning + closing + reply, sort) == answer
        assert read(reasoning, sort) is None
        assert read(reasoning.removeprefix(opening) + closing + reply, sort) == answer


def test_a_made_up_next_question_is_not_answered():
    heads = ["Question:", "Q:", "Text:", "Sentence:", "Question 2:"]
    for (sort, reply, answer, rival), head, cut in product(SHORT, heads, [False, True]):
        run_on = f"\n\n{head} And the next one?\nAnswer: {rival}\n"
        assert read(reply + run_on, sort, cut) == answer
        assert read("Unknown" + run_on, sort, cut) is None


def test_no_cut_turns_one_answer_into_another():
    for sort, reply, answer, rival in SHORT:
        whole = f"{reply}\n\nI first thought of {rival} here."
        assert {str(read(whole[:n], sort, True)) for n in range(len(whole))} == {
            str(answer),
            "None",
        }


def test_a_cut_off_value_that_may_go_on_is_refused():
    assert extract("14", "number", strict=True, cut=True) is None
    assert extract("joy", "label", ["joy", "joyless"], cut=True) is None
    assert extract_score("0", cut=True) is None
