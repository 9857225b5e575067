"""Weights of evidence in decibans, and the letter statistics by which shift ciphers are broken."""

import math
import unicodedata
from collections import Counter
from itertools import accumulate, cycle
from statistics import fmean
from string import ascii_uppercase
from typing import Any

from pydantic import Field

from deepthink.engine.modes.mode import Mode, ModeInput, Part, Solution, Table, wrong
from deepthink.engine.modes.solving.fields import Probability
from deepthink.engine.modes.solving.numbers import figure
from deepthink.engine.modes.solving.sections import joined
from deepthink.engine.text import one_line, shorten

# Per cent of A to Z in English prose.
_ENGLISH = [8.2, 1.5, 2.8, 4.3, 12.7, 2.2, 2.0, 6.1, 7.0, 0.15, 0.77, 4.0, 2.4]
_ENGLISH += [6.7, 7.5, 1.9, 0.095, 6.0, 6.3, 9.1, 2.8, 0.98, 2.4, 0.15, 2.0, 0.074]
_LETTER_WEIGHTS = [10 * math.log10(26 * share / sum(_ENGLISH)) for share in _ENGLISH]
_KEY_LETTER_COST = 10 * math.log10(26)
_LONGEST_KEY = 20
_FEWEST_LETTERS_A_COLUMN = 8
_FEW_LETTERS = 30
# English scores about 2.2 decibans a letter against random letters.
_LEAST_WEIGHT_A_LETTER = 1.4


class Clue(Part):
    name: str = ""
    if_true: Probability = Field(description="Its probability if the hypothesis is true.")
    if_false: Probability


class Intercept(ModeInput):
    text: str = Field("", description="A text or ciphertext of up to 20,000 characters, copied exactly.")
    prior: Probability = Field(0.5, description="The probability of the hypothesis before the evidence.")
    evidence: list[Clue] = Field([], max_length=1000)


def solve(given: Intercept) -> Solution:
    sections = _letters(given.text) if given.text else None, _weighed(given) if given.evidence else None
    return joined(sections, "text, evidence")


def _weighed(given: Intercept) -> Solution:
    if given.prior in (0, 1):
        raise wrong("prior", "no evidence can move a prior of 0 or 1")
    weights = [_decibans(clue.if_true, clue.if_false) for clue in given.evidence]
    totals = list(accumulate(weights))
    for index, total in enumerate(totals):
        if math.isnan(total):
            raise wrong(f"evidence.{index}", "it is impossible whether the hypothesis is true or false")
    final = totals[-1] + _decibans(given.prior, 1 - given.prior)
    odds_of_the_weaker = 10 ** (-abs(final) / 10)
    posterior = (1 if final > 0 else odds_of_the_weaker) / (1 + odds_of_the_weaker)
    rows: list[Any] = [
        [clue.name or f"Evidence {index + 1}", weights[index], totals[index]]
        for index, clue in enumerate(given.evidence)
    ]
    side = "for" if totals[-1] >= 0 else "against"
    weight = f"weighs {figure(abs(totals[-1]))} decibans" if math.isfinite(final) else "is conclusive"
    return Solution(
        result={"decibans": [*weights], "total_decibans": totals[-1], "posterior": posterior},
        summary=f"The evidence {weight} {side} the hypothesis, whose probability is now {figure(posterior)}.",
        tables=[Table(title="Weight of evidence", header=["Evidence", "Decibans", "So far"], rows=rows)],
    )


def _decibans(if_true: float, if_false: float) -> float:
    above, below = (math.log10(each) if each else -math.inf for each in (if_true, if_false))
    return 10 * (above - below)


def _letters(text: str) -> Solution:
    letters = [each for each in unicodedata.normalize("NFC", text).upper() if each.isalpha()]
    if len(letters) < 2:
        raise wrong("text", "it needs at least two letters")
    counts = Counter(letters).most_common()
    coincidence = _coincidence(letters)
    rows: list[Any] = [[letter, count, count / len(letters)] for letter, count in counts]
    solution = Solution(
        result={
            "letters": len(letters),
            "frequencies": {letter: share for letter, _, share in rows},
            "index_of_coincidence": coincidence,
            "key": None,
            "plaintext": None,
        },
        summary=f"The index of coincidence of the {len(letters)} letters is {figure(coincidence)}; "
        "English has about 0.066, and random letters 0.038.",
        tables=[Table(title="Letters", header=["Letter", "Count", "Share"], rows=rows[:40])],
    )
    if len(letters) < _FEW_LETTERS:
        solution.warnings.append(f"With fewer than {_FEW_LETTERS} letters, the statistics say little.")
    _try_keys(text, solution)
    return solution


def _coincidence(letters: list[str]) -> float:
    return sum(count * (count - 1) for count in Counter(letters).values()) / (
        len(letters) * (len(letters) - 1)
    )


def _try_keys(text: str, solution: Solution) -> None:
    """A key's score is the weight of evidence for English, less the cost of choosing each of its letters."""
    letters = [each.upper() for each in text if each.isascii() and each.isalpha()]
    lengths = range(1, min(_LONGEST_KEY, len(letters) // _FEWEST_LETTERS_A_COLUMN) + 1)
    rows: list[Any] = []
    for length in lengths:
        columns = [letters[start::length] for start in range(length)]
        weights, shifts = zip(*map(_best_shift, columns), strict=True)
        key = "".join(ascii_uppercase[shift] for shift in shifts)
        rows.append(
            [length, fmean(map(_coincidence, columns)), key, sum(weights) - length * _KEY_LETTER_COST]
        )
    if not rows:
        return
    header = ["Key length", "Index of coincidence", "Best key", "Decibans for English"]
    solution.tables.append(Table(title="Caesar and Vigenère keys", header=header, rows=rows))
    length, _, key, score = max(rows, key=lambda row: row[-1])
    if score <= 0 or score + length * _KEY_LETTER_COST < _LEAST_WEIGHT_A_LETTER * len(letters):
        solution.findings.append("No Caesar or Vigenère key gives it the letter frequencies of English.")
        return
    plaintext = _deciphered(text, key)
    solution.result |= {"key": key, "plaintext": plaintext}
    solution.summary += (
        " Its letters have the frequencies of English as they stand."
        if key == "A"
        else f" The key {key} fits English best, and gives “{shorten(one_line(plaintext), 80)}”."
    )


def _best_shift(column: list[str]) -> tuple[float, int]:
    counts = Counter(map(ascii_uppercase.index, column))
    return max(
        (sum(count * _LETTER_WEIGHTS[(letter - shift) % 26] for letter, count in counts.items()), shift)
        for shift in range(26)
    )


def _deciphered(text: str, key: str) -> str:
    shifts = cycle(map(ascii_uppercase.index, key))

    def moved(letter: str) -> str:
        first = ord("A" if letter.isupper() else "a")
        return chr(first + (ord(letter) - first - next(shifts)) % 26)

    return "".join(moved(each) if each.isascii() and each.isalpha() else each for each in text)


MODES = (
    Mode(
        name="cryptanalytic",
        title="Cryptanalysis",
        about="Evidence in decibans; a text's letter frequencies, index of coincidence and shift key.",
        input=Intercept,
        solve=solve,
        example={
            "text": "Wkh vklsv ohdyh wkh kdueru dw gdzq dqg vdlo qruwk wr wkh lvodqgv",
            "prior": 0.2,
            "evidence": [{"name": "the usual call sign", "if_true": 0.8, "if_false": 0.1}],
        },
    ),
)
