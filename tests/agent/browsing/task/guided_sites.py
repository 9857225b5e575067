"""A few everyday sites for the guided policy."""

from urllib.parse import parse_qs, urlsplit

from tests.support.site import Response

NAVIGATION = """<nav><a href="/">Home</a> <a href="/shop">Shop</a> <a href="/visit">Plan your visit</a>
<a href="/contact">Contact us</a> <a href="/files">Documents</a> <a href="/login">Log in</a>
<form action="/search" style="display:inline"><input type=search name=q aria-label=Search></form></nav>"""
FILLER = "<p style='height:900px'>Since 1921 we have served the town.</p>"


def page(title, body, navigation=NAVIGATION):
    return f"<!doctype html><meta charset=utf-8><title>{title}</title>{navigation}<h1>{title}</h1>{body}"


def field(label, name, kind="text", more=""):
    return f"<p><label>{label} <input name={name} type={kind} {more}></label></p>"


def boxes(legend, name, kind, *labels):
    inputs = "".join(
        f"<label><input type={kind} name={name} value='{each}'> {each}</label> " for each in labels
    )
    return f"<fieldset><legend>{legend}</legend>{inputs}</fieldset>"


def select(label, name, *options):
    listed = "".join(f"<option>{each}" for each in options)
    return f"<p><label>{label} <select name={name}>{listed}</select></label></p>"


def form(action, button, *parts):
    return f"<form method=post action={action}>{''.join(parts)}<button>{button}</button></form>"


def posted(site):
    """Each POST's path and fields."""
    return [
        (each.path, {name: ", ".join(values) for name, values in parse_qs(each.body.decode()).items()})
        for each in site.requests
        if each.method == "POST"
    ]


def _search(request):
    words = parse_qs(urlsplit(request.path).query)["q"][0].casefold().split()
    hits = [
        path for path, name in PRODUCTS.items() if all(word.rstrip("s") in name.casefold() for word in words)
    ]
    return page("Results", "".join(f"<p><a href={path}>{PRODUCTS[path]}</a></p>" for path in hits))


def _members(request):
    start = 3 * int(parse_qs(urlsplit(request.path).query).get("page", ["0"])[0])
    names = ["Ada Byrne", "Bo Chen", "Cleo Marsh", "Dev Patel", "Eve Marsh", "Finn Olsen"][start : start + 3]
    rows = "".join(
        f"<tr><td>{name}<td><a href=/edit>Edit</a><td><form method=post action=/removed "
        f"onsubmit=\"return confirm('Remove {name}?')\">"
        f"<button name=who value='{name}'>Remove</button></form>"
        for name in names
    )
    return page("Members", f"<table>{rows}</table>" + "<a href='?page=1'>Next</a>" * (not start), "")


def _session(request):
    if b"password=opensesame" in request.body:
        return ACCOUNT
    return page("Log in", "<p>That password is incorrect.</p>" + LOGIN)


AMOUNT = field("Quantity", "count", "number", "value=1")
PRODUCTS = {"/p/1": "Steel kettle", "/p/2": "Copper kettle", "/p/3": "Linen apron"}
LOGIN = form(
    "/session", "Log in", field("Email", "email", "email"), field("Password", "password", "password")
)
CONSENT = """<div id=veil role=dialog style="position:fixed;inset:0;background:#0008"><div
style="background:#fff;margin:20%;padding:2em">Join our club! <button>Yes, sign me up</button>
<button onclick="veil.remove()">No thanks</button></div></div>"""
AUTOCOMPLETE = """<p><label>Destination <input name=to id=to role=combobox autocomplete=off></label></p>
<ul id=hits role=listbox></ul><script>to.oninput = () => {
  hits.replaceChildren(...["Porto Alegre (POA)", "Portland (PDX)", "Oslo (OSL)"]
    .filter((name) => to.value && name.startsWith(to.value)).map((name) => Object.assign(
      document.createElement("li"),
      {role: "option", textContent: name, onclick() { to.value = name; hits.replaceChildren(); }})));
};</script>"""

ACCOUNT = page("Your account", "<a href=/out>Log out</a><p>Your balance is 41 points.</p>", "")
NOTES = "".join(
    f"<li><a href=/note>{text}</a> "
    f"<button onclick='row = this.parentNode; at = {at}; sure.showModal()'>Delete</button>"
    for at, text in enumerate(["Ines Duarte: Lunch?", "Omar Haddad: Where are you?", "Ines Duarte: Keys"])
)
SURE = """<dialog id=sure>Really? <button onclick="sure.close()">Keep</button> <button
onclick="fetch('/notes/' + at, {method: 'POST'}); row.remove(); sure.close()">Delete</button></dialog>"""

TOWN = {
    "/account": ACCOUNT,
    "/notes": page("Notes", f"<ul>{NOTES}</ul>{SURE}", ""),
    **{f"/notes/{at}": "" for at in range(3)},
    "/note": page(
        "Where are you?",
        "<p>From Omar Haddad</p><button onclick='answer.hidden = false'>Reply</button><div id=answer hidden>"
        + form("/thanks", "Send", "<textarea name=reply aria-label='Your answer'></textarea>"),
    ),
    "/booking": page(
        "Your booking",
        "<dl><dt>Seat<dd>14C<dt>Booking reference<dd>QX7-204</dl>"
        + form("/thanks", "Check in", field("Surname", "who"), field("Code", "code")),
    ),
    "/": page("Harbour Stores", "<p>Welcome to our little shop and museum.</p>"),
    "/offers": page("Offers", "<p>Nothing this week.</p>" + CONSENT),
    "/shop": page("Shop", "<p>Use the search to find our goods.</p>"),
    "/search": _search,
    **{
        path: page(name, f"<p>Price: €{path[-1]}4.50</p>" + form(f"/added{path}", "Add to basket", AMOUNT))
        for path, name in PRODUCTS.items()
    },
    **{
        f"/added{path}": page("Basket", f"{name} <a href=/till>Go to checkout</a>")
        for path, name in PRODUCTS.items()
    },
    "/till": page(
        "Checkout",
        form(
            *("/ordered", "Place order", field("First name", "first"), field("Last name", "last")),
            *(field("Street address", "street"), field("Town", "town"), field("Postcode", "code")),
        ),
    ),
    "/ordered": page("Thank you", "<p>Your order has been placed.</p>"),
    "/visit": page(
        "Plan your visit",
        f"<p>Dogs are welcome in the garden but not in the house.</p>{FILLER}<h2>Opening hours</h2>"
        "<table><tr><th>Day<th>Opens<th>Closes<tr><td>Friday<td>9:00<td>18:00<tr><td>Saturday<td>10:00<td>16:00"
        "</table><h2>Tickets</h2><p>A family ticket costs €19 and is valid all day. Guides are free.</p>",
    ),
    "/contact": page(
        "Contact us",
        form(
            *("/thanks", "Send", field("Your name", "name"), field("Email address", "email", "email")),
            select("Topic", "topic", "General", "Billing", "Returns"),
            "<p><label>Message <textarea name=message></textarea></label></p>",
        ),
    ),
    "/thanks": page("Thank you", "<p>We have it.</p>"),
    "/broken": Response(page("Thank you", ""), 500),
    "/feedback": page("Feedback", form("/broken", "Send", field("Comment", "comment"))),
    "/login": page("Log in", LOGIN),
    "/session": _session,
    "/members": _members,
    "/removed": page("Members", "<p>The member was removed.</p>", ""),
    "/files": page(
        "Documents",
        "<ul><li><a href=/menu.csv>Menu</a><li><a href=/accounts-2030.csv>Accounts 2030</a>"
        "<li><a href=/accounts-2031.csv>Accounts 2031</a></ul>"
        + form("/thanks enctype=multipart/form-data", "Submit", field("Your CV", "cv", "file")),
    ),
    "/accounts-2031.csv": Response("a,b\n", headers={"Content-Type": "text/csv"}),
    "/pizza": page(
        "Pizza",
        form(
            *("/thanks", "Order now", boxes("Size", "size", "radio", "Small", "Large", "Extra large")),
            boxes("Toppings", "top", "checkbox", "Mushrooms", "Olives", "Ham"),
            "<label><input type=checkbox name=onions checked> Onions</label>",
            field("Phone", "phone", "tel"),
        ),
    ),
    "/settings": page(
        "Settings",
        form(
            *("/thanks", "Save changes", field("Display name", "shown", more="value=Old")),
            field("Volume", "volume", "range"),
            "<details><summary>Notifications</summary><label><input type=checkbox name=digest checked>"
            " Send me the weekly digest</label></details><button formaction=/removed>Delete account</button>",
        ),
    ),
    "/trips": page(
        "Trips",
        form(
            *("/thanks", "Request a quote", AUTOCOMPLETE, field("Departure", "day", "date")),
            *(FILLER, field("Travellers", "count", "number")),
        ),
    ),
    "/konto": page(
        "Konto erstellen",
        form(
            *("/thanks", "Registrieren", field("Vorname", "first"), field("Nachname", "last")),
            *(field("E-Mail", "email", "email"), field("Passwort", "one", "password")),
            field("Passwort wiederholen", "two", "password"),
            "<p><label><input type=checkbox name=terms> Ich akzeptiere die AGB</label>",
            "<label><input type=checkbox name=news> Newsletter erhalten</label></p>",
        ),
        "",
    ),
    "/mesa": page(
        "Reservas",
        form(
            *("/thanks", "Reservar", field("Nombre", "name"), field("Fecha", "day", "date")),
            select("Personas", "people", "1", "2", "3", "4"),
            boxes("Zona", "zone", "radio", "Comedor", "Terraza"),
        ),
        "",
    ),
}


def shop(price, shipping):
    return {
        "/": page(
            "Shop", "<p><a href=/apron>Linen apron</a></p><p><a href=/kettle>Copper kettle</a></p>", ""
        ),
        "/kettle": page("Copper kettle", f"<p>Price: €{price}</p><p>Shipping: €{shipping}</p>", ""),
    }
