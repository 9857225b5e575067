"""A small made-up site about animals that find their way, with a few pages on other things."""

ARTICLES = {
    "robins": (
        "How robins navigate",
        "Robins navigate at night with a magnetic compass that sits in the retina of the right eye.",
        "In the dark, robins cannot navigate at all, because their sense of direction needs blue light.",
    ),
    "turtles": (
        "How turtles navigate",
        "Young turtles navigate across 9,000 miles of ocean by reading the strength of the magnetic field.",
        "Adult animals navigate back to the very beach where they hatched some twenty years before.",
    ),
    "beetles": (
        "How beetles navigate",
        "Dung beetles are the first animals known to navigate by the faint band of the Milky Way.",
    ),
    "bees": (
        "How bees navigate",
        "Honey bees navigate by the pattern of polarised light in the sky, even behind thin cloud.",
    ),
    "ants": (
        "How ants navigate",
        "Desert ants are animals that navigate home in a straight line by counting their own steps.",
    ),
    "soup": ("Leek soup", "Simmer the leeks with two potatoes for half an hour, and then add the cream."),
    "knitting": ("Knitting socks", "A sock is knitted in the round on five needles, starting from the cuff."),
}
TOPIC = "how animals navigate"


def page(title, *paragraphs, links=()):
    items = "".join(f'<li><a href="{href}">{label}</a></li>' for href, label in links)
    text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    style = "body { font: 17px/1.6 serif; max-width: 40em; margin: 3em auto }"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><style>{style}</style>'
        f"<main><h1>{title}</h1>{text}<ul>{items}</ul></main></html>"
    )


def pages():
    """By path, as `Site` takes them."""
    links = [(f"{name}.html", title) for name, (title, *_) in ARTICLES.items()]
    home = [("index.html", "Field notes")]
    front = page("Field notes", links=links)
    articles = {f"/{name}.html": page(*article, links=home) for name, article in ARTICLES.items()}
    return {"/": front, "/index.html": front, **articles}


def write_to(folder):
    folder.mkdir(parents=True)
    for path, html in pages().items():
        if path != "/":
            (folder / path.lstrip("/")).write_text(html, encoding="utf-8")
    return folder
