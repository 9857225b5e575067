import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepthink.agent.researching.stock.figures import INPUTS
from deepthink.agent.researching.stock.valuing import mentions_an_input, search_queries
from tests.agent.researching.stock.claims import cited, claim, valued

STATED = {
    "Acme shares closed at $182.50 on June 13, 2031.": {"price": 182.5},
    "The stock currently trades at about $1,182.50, well below its 52-week high of $1,400.": {
        "price": 1182.5
    },
    "Acme's share price rose 2.1% to $182.50 on Friday.": {"price": 182.5},
    "Shares fell $3.10 to $182.50.": {"price": 182.5},
    "At $182.50 per share, Acme looks expensive.": {"price": 182.5},
    "Price $182.50 Beta 1.20 Volatility 28%": {"price": 182.5, "beta": 1.2, "volatility": 28},
    "The stock has a beta of 1.2 relative to the S&P 500.": {"beta": 1.2},
    "EPS for the twelve months ending March 31, 2031 was $6.43, a 9% increase.": {"eps": 6.43},
    "The share price is 412p.": {"price": 4.12},
    "Analysts have a price target of $240, while the stock trades at $182.50.": {"price": 182.5},
    "Acme has a beta of 1.2, EPS of $6.10 and annualized volatility of 28%.": {
        "beta": 1.2,
        "eps": 6.1,
        "volatility": 28,
    },
    "Diluted earnings per share for fiscal 2030 were $6.10, up from $5.20 a year earlier.": {"eps": 6.1},
    "Full-year EPS rose from $5.20 to $6.10.": {"eps": 6.1},
    "EPS was $1.50 in the fourth quarter and trailing twelve-month EPS is $6.10.": {"eps": 6.1},
    "Net income was $4.2 billion, or $6.10 per diluted share.": {"eps": 6.1},
    "Acme reported a net loss of $1.20 per share.": {"eps": -1.2},
    "Acme earned 85 cents per share.": {"eps": 0.85},
    "EPS (TTM): -$1.20": {"eps": -1.2},
    "EPS was $(1.20).": {"eps": -1.2},
    "Beta (5Y Monthly) 1.234": {"beta": 1.234},
    "Its 30-day implied volatility is 0.28.": {"volatility": 28},
    "Analysts expect earnings to grow by 8% a year over the next 5 years.": {"growth": 8},
    "Revenue is expected to grow 5%, and EPS growth is put at 8.5 percent.": {"growth": 8.5},
    "The expected growth rate is 8%.": {"growth": 8},
    "Analysts forecast 9% annual earnings growth.": {"growth": 9},
    "It trades at 24 times forward earnings, with a PEG ratio of 2.0.": {"forward_pe": 24, "peg": 2},
    "The trailing P/E is 30 and the forward P/E is 24.5x.": {"forward_pe": 24.5},
    "The 10-year Treasury yield stands at 4.35%.": {"risk_free": 4.35},
    "We use a 4.5% risk-free rate, an equity risk premium of 5% and terminal growth of 2.5%.": {
        "risk_free": 4.5,
        "equity_premium": 5,
        "terminal_growth": 2.5,
    },
    "Acme has a beta of 1.2, while Globex has a beta of 0.8.": {"beta": 1.2},
    "Unlike Globex, Acme trades at $182.50.": {"price": 182.5},
    "Morningstar puts the beta at 1.2.": {"beta": 1.2},
    "|Metric: EPS (TTM); Value: 6.10": {"eps": 6.1},
    "|Metric: EPS; Value: (1.20)": {"eps": -1.2},
    "|Metric: Volatility (%); Value: 28": {"volatility": 28},
    "|Beta (5Y Monthly); 1.20; Forward P/E; 24.00": {"beta": 1.2, "forward_pe": 24},
    "|Price: Beta; 182.50: 1.20": {"price": 182.5, "beta": 1.2},
    "|Company: Acme; Price: $182.50; Target: $240; Growth: 0.08": {"price": 182.5, "growth": 8},
    "|Metric: Beta; Globex: 0.8; Acme: 1.2": {"beta": 1.2},
    "|Item: Diluted EPS; 2028: 4.10; 2029: 5.20; 2030: 6.10": {"eps": 6.1},
    "|ticker: ACME; share_price: 182.50; forward_pe: 24; peg_ratio: 2": {
        "price": 182.5,
        "forward_pe": 24,
        "peg": 2,
    },
    "|Company: Acme; Price (p): 412; EPS (in pence): 31.5": {"price": 4.12, "eps": 0.315},
    "|Metric: EPS (cents); Value: 85": {"eps": 0.85},
    "Price: 412.50 GBp": {"price": 4.125},
    "Price: 412.50 GBP": {"price": 412.5},
    "|Company: Acme; EPS: -.85; Beta: .9": {"eps": -0.85, "beta": 0.9},
    "|Company: Acme; EPS: 1.25-; Beta: 0.9": {"eps": -1.25, "beta": 0.9},
    "|Company: Acme; Price: 2.075000E+01": {"price": 20.75},
    "trailingEps: 6.1": {"eps": 6.1},
    "Beta against the S&P 500 index is 1.2.": {"beta": 1.2},
    "Die Acme-Aktie notiert bei 1.182,50 Euro.": {"price": 1182.5},
    "Der Gewinn je Aktie lag bei 6,10 € und das Beta beträgt 1,2.": {"eps": 6.1, "beta": 1.2},
    "Analysten erwarten ein Gewinnwachstum von 8,5 Prozent pro Jahr.": {"growth": 8.5},
    "Las acciones de Acme cerraron en 182,50 euros.": {"price": 182.5},
    "La volatilidad anual es del 28 %.": {"volatility": 28},
}
OTHER_THINGS = [
    "The average price target for Acme stock is $240.",
    "Analysts raised their target price to $240.",
    "The stock hit a 52-week high of $199.",
    "The stock could rise to $250.",
    "The share price ranged from $170 to $190.",
    "The stock traded between $170 and $190.",
    "The share price fell by $12.",
    "The stock is up 12% this year.",
    "In 2019, the share price was $50.",
    "Five years ago the stock traded at $50.",
    "The price of the new anvil is $499.",
    "Oil prices rose as crude traded at $80 a barrel.",
    "Acme repurchased shares at $150.",
    "The stock trades at 30 times earnings.",
    "Acme's shares have a market cap of $2.8 trillion.",
    "Third-quarter EPS was $1.50.",
    "Acme reported EPS of $1.50 for Q3.",
    "In the second quarter, revenue was $9 billion and EPS was $1.50.",
    "Analysts expect EPS of $7.20.",
    "Management guided to EPS of $7.00 to $7.20.",
    "EPS was $2.10 in 2024.",
    "EPS rose 12%.",
    "Acme pays a dividend of $0.96 per share.",
    "Acme earned $4.2 billion.",
    "Revenue growth is expected to be 12%.",
    "The cloud unit is expected to grow 30% a year.",
    "Earnings grew 25% last year.",
    "Earnings growth averaged 25% over the past five years.",
    "Earnings are expected to fall 8%.",
    "Analysts expect negative earnings growth of 8%.",
    "|Date: 6/13/24; Close: 150.50",
    "Revenue and earnings are expected to grow 5% and 8%, respectively.",
    "Daily volatility is 1.8%.",
    "The beta is below 1.",
    "The P/E ratio is 30.",
    "Globex trades at $54.",
    "Shares of Globex closed at $54.",
    "Globex Corp. (NYSE: GBX) has a beta of 0.8.",
    "Acme competes with Globex, and Globex's EPS is $3.10.",
    "A beta of 0.8 for Globex is typical.",
    "The sector has a forward P/E of 18.",
    "The S&P 500 has a volatility of 15%.",
    "|Company: Globex; Price: $54; Beta: 0.8",
    "|Year: 2024; EPS: 2.10",
    "|Quarter: Q3; EPS: 1.50",
    "|Metric: 52 Week Range; Value: 170.00 - 199.00",
    "|Metric: 1y Target Est; Value: 240.00",
    "|Metric: Quarterly Earnings Growth (yoy); Value: 12%",
    "forwardEps: 7.2",
    "EPS 2031E: 7.20",
    "The founder sold 5,000 shares at $130.",
    "rating = 0.12 forward_pe = 2100",
    "target_mean_price: 240",
    "Das Kursziel liegt bei 240 Euro.",
    "Die Globex-Aktie notiert bei 54 Euro.",
    "El precio objetivo es de 240 euros.",
]


@pytest.mark.parametrize(("text", "expected"), STATED.items())
def test_an_input_is_taken_from_its_words(text, expected):
    assert mentions_an_input(text, "en")
    assert cited(text) == expected


@pytest.mark.parametrize("text", OTHER_THINGS)
def test_a_number_that_is_something_else_is_left(text):
    assert cited(claim("Acme has 900 shares of it.", start=9000), text) == {}


def test_a_sources_own_numbers_decide_an_ambiguous_mark():
    assert cited("Kurs: 1.182 €", "Beta: 1,20")["price"] == 1182
    assert cited("Price: $1,182", "Beta: 1.20", language="de")["price"] == 1182


def test_a_second_best_figure_serves_only_alone():
    assert cited("Previous close: $180.00")["price"] == 180
    price = valued("Previous close: $170.00", claim("Price: $182.50", 2)).inputs["price"]
    assert (price.number, price.currency, price.evidence[0].source, price.dissent) == (182.5, "USD", 2, [])


@pytest.mark.parametrize(
    "days",
    [
        ("2031-01-02", "2031-06-13"),
        ("01/02/2031", "06/13/2031"),
        ("28/05/2031", "02/06/2031"),
        ("1/2/31", "6/13/31"),
        ("2031/01/02", "2031/06/13"),
        ("06.05.2031", "02.06.2031"),
        ("02-Jan-2031", "13-Jun-31"),
        ("2031-01-02T00:00:00Z", "2031-06-13T16:00:00.000-04:00"),
    ],
)
def test_of_a_price_history_the_last_day_counts(days):
    rows = [
        f"|Date: {day}; Open: 9.50; Close: {close}" for day, close in zip(days, (150, 182.5), strict=True)
    ]
    for found in (rows, rows[::-1]):
        price = valued(*found).inputs["price"]
        assert (price.number, price.dissent) == (182.5, [])


def test_a_figure_with_no_owner_belongs_to_the_company_that_its_source_is_about():
    beta = "The company has a beta of 0.8."
    assert cited("Globex trades at $54.", claim(beta, start=5000)) == {}
    found = [claim("Acme trades at $182."), claim("Globex trades at $54.", start=30), claim(beta, start=60)]
    assert cited(*found) == {"price": 182}
    assert cited("Beta: 0.8", titles={1: "Globex Corp. (GBX) Stock Price"}) == {}
    assert cited("Beta: 0.8", titles={1: "Globex share price today"}) == {}
    assert cited("Beta: 0.8", titles={1: "My notes"}) == {"beta": 0.8}


@pytest.mark.parametrize(
    ("question", "title"),
    [("Value INTK", "Initech, Inc. (INTK)"), ("INTC stock", ""), ("is initech overvalued", ""), ("DCF", "")],
)
def test_the_company_may_be_asked_for_by_ticker_or_not_named(question, title):
    found = "Initech's beta is 1.2.", "Initech trades at $20.", "Globex has EPS of $3."
    assert cited(*found, question=question, titles={1: title}) == {"beta": 1.2, "price": 20}


@pytest.mark.parametrize(("name", "price"), [("Apple", 50), ("Alphabet", None), ("Microsoft", 400)])
def test_a_ticker_has_the_letters_of_its_name_in_order(name, price):
    rows = "|Ticker: AAPL; Price: $50", "|Ticker: MSTR; Price: $300", "|Ticker: MSFT; Price: $400"
    assert cited(*rows, question=f"Value {name}").get("price") == price


def test_a_namesake_and_a_company_that_is_only_compared_with_are_others():
    found = "Northern Steel trades at $9.", "Northern Rail has a beta of 1.2.", "Globex has EPS of $3."
    assert cited(*found, question="Evaluate Northern Rail against Globex") == {"beta": 1.2}


def test_queries_name_the_company_alone():
    assert search_queries("Should I buy Acme's stock?", "en")[0] == "Acme stock price today"
    assert search_queries("Ist die Acme-Aktie überbewertet?", "de")[0] == "Acme Aktie Kurs aktuell"
    assert search_queries("What is the fair value?", "en") == []


@given(st.lists(st.sampled_from([*" ".join([*STATED, *OTHER_THINGS]).split(), "(", ";", ":", "9" * 30])))
def test_any_words_give_possible_inputs(words):
    for text in (" ".join(words), "|" + " ".join(words)):
        assert all(INPUTS[name].allows(number) for name, number in cited(text).items())
