import pytest

from deepthink.agent.researching.stock.figures import check_figures, typed_figure
from deepthink.agent.researching.stock.question import figures_in, states_a_valuation
from tests.agent.researching.stock.claims import valued

THREE = {"price": 50, "eps": 3, "beta": 1.2}
SUMS = {
    "Value a stock with price $50, EPS 3, beta 1.2": THREE,
    "DCF for Acme: price=50 eps=3 beta=1.2 vol=30% growth=0.08": THREE | {"volatility": 30, "growth": 8},
    "What is Acme worth if the price is $50, EPS is $3 and growth is 8%?": {
        "price": 50,
        "eps": 3,
        "growth": 8,
    },
    "It trades at $50 with a beta of 1.2, $3 EPS and 8% earnings growth. Cheap?": THREE | {"growth": 8},
    "Value it: earnings per share of 3, beta 1.2, revenue growth 20%, price target $70": {
        "eps": 3,
        "beta": 1.2,
    },
    "Value a stock with price $50, EPS 3, beta .8": THREE | {"beta": 0.8},
    "Value a stock with $50 price $3 EPS 8% growth 28% volatility, beta 1.2": THREE
    | {"growth": 8, "volatility": 28},
    "Bewerte eine Aktie mit Kurs 50 €, Gewinn je Aktie von 3 € und Beta 1,2": THREE,
    "Valora una acción con precio de 50 €, beneficio por acción de 3 € y beta 1,2": THREE,
}
OTHERS = {
    "Should I buy Acme stock? Assume a 4% risk-free rate": {"risk_free": 4},
    "Can Acme stock bear a $10 price increase and 5% growth?": {},
    "Can Acme stock keep up 30% growth?": {},
    "Will the share price reach $300 if EPS is expected to be $9?": {},
    "Is a price of $300 justified by EPS of $2 in Q3?": {},
    "Compare Acme (beta 1.2, EPS 3) and Globex (beta 0.8, EPS 2)": {},
    "Is the game's beta 2 worth a price of $50?": {"beta": 2, "price": 50},
    "Why did the price of bread rise 30% in 2022?": {},
}


@pytest.mark.parametrize(("question", "figures"), (SUMS | OTHERS).items())
def test_a_question_may_give_figures(question, figures):
    assert (figures_in(question), states_a_valuation(question)) == (figures, question in SUMS)


def test_they_beat_a_source_and_yield_to_an_option():
    inputs = valued("Price: $182.50", question=next(iter(SUMS)), figures={"beta": 2}).inputs
    assert [(inputs[name].number, inputs[name].basis) for name in THREE] == [
        (50, "user"),
        (3, "user"),
        (2, "user"),
    ]


def test_a_percent_sign_says_that_a_small_rate_is_meant():
    assert check_figures(dict([typed_figure(" growth", "0.5% ")])) == {"growth": 0.5}
