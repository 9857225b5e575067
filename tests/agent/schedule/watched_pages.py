"""Pages as the reader gives them, with edits to them and whether each matters to a question."""

SHOP = """# Blue kettle

Last updated: 3 March 2027, 10:42

A 1.7 litre kettle in enamelled steel, which boils a full jug in about four minutes.

## Buy

$39.00

In stock

12 people are viewing this

Orders placed before noon are sent out on the same working day.

## Warranty

The kettle comes with a two-year guarantee against defects in its parts.

## Customers also bought

- Green mug $7.00
- Red toaster $19.00

Advertisement

Cheap kettle prices at KettleWorld, from $9!

You are visitor number 10,482.
"""

PLANS = """# Pricing

Prices as of 1 March 2027.

| Plan | Price | Seats | Storage |
| --- | --- | --- | --- |
| Basic | $5 | 1 | 10 GB |
| Pro | $12 | 5 | 100 GB |
| Team | $30 | 20 | 1 TB |

## Questions

You can cancel at any time, and get your money back within 30 days of paying.

Our support team answers most messages within one working day.
"""

CARDS = "# Plans\n\nStarter\n\n$5 a month\n\nStudio\n\n$12 a month\n\n- Offline mode\n- Shared folders\n"

CONFERENCE = """# Workshop on Bird Migration

Tuesday, 2 March 2027

The workshop brings together field ecologists and modellers for three days of talks.

## Important dates

Paper submission

15 April 2027

Camera-ready

1 June 2027

## Venue

The workshop will be held at the University of Lund, in the main lecture hall.

Lunch is served in the garden when the weather allows it.

## Speakers

- Anna Berg, Lund
- Tom Okafor, Lagos

Posted 3 hours ago · 41 comments

© 2026 The organisers
"""

BATHS = """# Stadtbad

Zuletzt geändert: 03.03.2027

## Eintritt

| Karte | Preis |
| --- | --- |
| Erwachsene | 4,50 € |
| Kinder | 2,00 € |

Das Café im Obergeschoss bietet täglich frischen Kuchen und Kaffee an.

1.204 Besucher
"""

EXAM = "# School\n\nThe timetable was updated: the exam is on 5 May.\n"

TOUR = "# Tour\n\nLeeds\n\n12 May 2027\n\nSold out\n\nBristol\n\n14 May 2027\n\nTickets available\n"

KETTLE_PRICE = "Tell me when the price of the kettle changes"
PRO_PRICE = "What does the Pro plan cost?"
DEADLINE = "When is the paper deadline?"
SWAP = {"$5 a month": "$12 a month", "$12 a month": "$5 a month"}
ROWS = "| Basic | $5 | 1 | 10 GB |", "| Team | $30 | 20 | 1 TB |"

# A page, a question, the edits, and whether they matter.
BY_RULES = [
    (SHOP, KETTLE_PRICE, {"$39.00": "$34.50"}, True),
    (SHOP, "How much is it?", {"$39.00": "€39.00"}, True),
    (SHOP, KETTLE_PRICE, {"$7.00": "$6.00"}, False),
    (SHOP, KETTLE_PRICE, {"In stock": "In stock, ships today"}, False),
    (SHOP, "Is it in stock?", {"In stock": "Sold out"}, True),
    (SHOP, "Is it in stock?", {"$39.00": "$34.50"}, False),
    (
        SHOP,
        "",
        {"3 March 2027, 10:42": "4 April 2027, 08:01", "10,482": "11,007", "12 people": "3 people"},
        False,
    ),
    (SHOP, KETTLE_PRICE, {"KettleWorld, from $9!": "BoilMart, only $8!"}, False),
    (SHOP, "How many people are viewing this?", {"12 people": "3 people"}, True),
    (SHOP, "Anything new?", {"same working day": "next working day"}, True),
    (PLANS, PRO_PRICE, {"$12": "$15"}, True),
    (PLANS, PRO_PRICE, {"$5": "$6"}, False),
    (PLANS, PRO_PRICE, {"100 GB": "200 GB"}, False),
    (PLANS, PRO_PRICE, {"| Pro | $12 | 5 | 100 GB |\n": ""}, True),
    (PLANS, PRO_PRICE, {"1 March": "8 March"}, False),
    (PLANS, "Did any prices change?", {"$30": "$35"}, True),
    (PLANS, "How much storage does Team have?", {"1 TB": "2 TB"}, True),
    (PLANS, "", {ROWS[0]: ROWS[1], ROWS[1]: ROWS[0]}, False),
    (PLANS, "", {"# Pricing": "# Our prices"}, True),
    (CARDS, "Price of Studio", SWAP, True),
    (CARDS, "Price of Studio", {"$5": "$6"}, False),
    (CARDS, "", {"Offline mode": "Shared folders", "Shared folders": "Offline mode"}, False),
    ("# Lamp\n\n$39\n", "Tell me if it gets cheaper", {"$39": "$35"}, True),
    ("# Lamp\n\nOnly $2039 online, as of 3 May\n", "", {"$2039": "$2035"}, True),
    ("# Lamp\n\nOrder online for 39,90 €\n", "", {"39,90": "35,90"}, True),
    ("# Call\n\nDeadline updated: 5 May\n", DEADLINE, {"5 May": "9 May"}, True),
    (EXAM, "When is the exam?", {"5 May": "12 May"}, True),
    (EXAM, "", {"5 May": "12 May"}, True),
    ("# School\n\nExam on 5 May, updated 3 May\n", "", {"5 May": "12 May"}, True),
    ("# School\n\nExam on 5 May, updated 3 May\n", "", {"3 May": "4 May"}, False),
    ("# Post\n\nLast updated by Ann Lee on 3 May at 10:42\n", "", {"3 May": "4 May", "42": "50"}, False),
    ("# Post\n\nUpdated today at 10:42, generated in 0.2 s\n", "", {"42": "50", "0.2": "0.3"}, False),
    ("# Post\n\nAm 3.5.27 aktualisiert\n\n© Acme 2020-2026\n", "", {"3.5": "4.5", "2026": "2027"}, False),
    ("# Bond\n\nGrade: AA+\n", "", {"AA+": "AA-"}, True),
    ("# Bond\n\nGrade: AA+\n", "What is the grade?", {"AA+": "AA"}, True),
    ("# Call\n\nRegister online by 5 May\n", "", {"5 May": "9 May"}, True),
    ("# Museum\n\nVisitors under 12 go free.\n", "", {"12": "10"}, True),
    ("# Returns\n\nYou have 30 days for online orders.\n", "", {"30": "14"}, True),
    ("# Post\n\nViews: 120 Likes: 4\n\nReviews (31)\n", "", {"120": "188", "4": "9", "31": "32"}, False),
    ("# Status\n\nPayments 🟢\n", "", {"🟢": "🔴"}, True),
    (
        "# Plans\n\n|  |  |  |\n| --- | --- | --- |\n| Export | Yes | No |\n",
        "",
        {"Yes | No": "No | Yes"},
        True,
    ),
    ("# Plans\n\n| What | Pro |\n| --- | --- |\n| Ads | No |\n", "Are there ads?", {"No": "Yes"}, True),
    (TOUR, "Is Leeds available?", {"Sold out": "Tickets available"}, True),
    (TOUR, "Is Leeds available?", {"Tickets available": "Sold out"}, False),
    (SHOP, "Does it come in copper or glass?", {"enamelled steel": "steel or copper"}, True),
    (CONFERENCE, DEADLINE, {"15 April": "29 April"}, True),
    (CONFERENCE, DEADLINE, {"1 June": "8 June"}, False),
    (CONFERENCE, DEADLINE, {"Tuesday, 2 March": "Friday, 5 March"}, False),
    (CONFERENCE, "", {"Tuesday, 2": "Friday, 5", "3 hours": "2 days", "41": "58", "© 2026": "© 2027"}, False),
    (CONFERENCE, "Who are the speakers?", {"Lagos": "Lagos\n- Mei Lin, Taipei"}, True),
    (BATHS, "Was kostet der Eintritt für Erwachsene?", {"4,50": "5,00"}, True),
    (BATHS, "Was kostet der Eintritt für Erwachsene?", {"2,00": "2,50", "Kuchen": "Strudel"}, False),
    (BATHS, "", {"03.03.": "10.03.", "1.204": "1.377"}, False),
]
BY_MEANING = [
    (SHOP, "How long is the warranty?", {"two-year": "one-year"}, True),
    (SHOP, "How long is the warranty?", {"four minutes": "three minutes"}, False),
    (SHOP, "How fast is delivery?", {"same working day": "third working day"}, True),
    (SHOP, KETTLE_PRICE, {"enamelled steel": "brushed steel"}, False),
    (PLANS, "What is the refund policy?", {"30 days": "14 days"}, True),
    (PLANS, "What is the refund policy?", {"one working day": "two working days", "$30": "$35"}, False),
    (
        PLANS,
        PRO_PRICE,
        {"## Questions": "The Pro plan is no longer sold to new customers.\n\n## Questions"},
        True,
    ),
    (CONFERENCE, "Where does it take place?", {"University of Lund": "University of Malmö"}, True),
    (CONFERENCE, "Which city is the venue in?", {"three days": "four days"}, False),
    (CONFERENCE, "Who are the speakers?", {"in the garden": "on the terrace"}, False),
    (CONFERENCE, "", {"will be held at": "will take place at"}, False),
    (CONFERENCE, "", {"will be held at": "will not be held at"}, True),
]
