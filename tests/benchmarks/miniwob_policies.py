"""One scripted policy for each MiniWoB++ task. It gets the goal and a screen, and gives up by LookupError."""

import calendar
import re

POLICIES = {}


class Screen:
    """The latest reply of `drive`, with shorthands for the next action."""

    def __init__(self, line):
        self._line = line
        self.box = line.box
        self.do("look")

    def do(self, action, **arguments):
        reply = self._line.send(action=action, **arguments)
        self.view, self.elements, self.outcome = reply["view"], reply["elements"], reply["outcome"]
        return reply["ok"]

    def all(self, role=None, name=None):
        return [
            each for each in self.elements if role in (None, each["role"]) and name in (None, each["name"])
        ]

    def click(self, name=None, role=None, index=0):
        return self.do("click", ref=self.all(role, name)[index]["ref"])

    def type(self, text, index=0, role="textbox"):
        return self.do("type", ref=self.all(role)[index]["ref"], text=text)

    def submit(self):
        self.click(role="button", index=-1)

    def scroll_panel(self):
        """Scrolls the last panel down, if the view says that it has more."""
        panels = re.findall(r"\[(\d+) panel([^\]]*)", self.view)
        ref, state = panels[-1] if panels else (0, "")
        return "below" in state and self.do("scroll", direction="down", ref=int(ref))

    def click_last(self, fits):
        """Scrolls until there is something to click whose name fits."""
        while not (found := [each for each in self.elements if each["value"] is None and fits(each["name"])]):
            if not self.scroll_panel():
                raise LookupError("nothing fits")
        self.do("click", ref=found[-1]["ref"])


def policy(*tasks):
    def register(function):
        POLICIES.update(dict.fromkeys(tasks, function))
        return function

    return register


def match(pattern, text):
    if found := re.search(pattern, text):
        return found.groups()
    raise LookupError(f"{pattern} is not in {text}")


def quoted(goal):
    return re.findall(r'"(.*?)"', goal)


@policy("click-test", "click-dialog")
def only_button(goal, screen):
    screen.click(role="button")


@policy("click-button", "click-link")
def named(goal, screen):
    screen.click(quoted(goal)[0], "button" if "button" in goal else "clickable")


@policy("click-checkboxes", "click-option")
def ticks(goal, screen):
    for name in match(r"Select (.*) and click", goal)[0].split(", "):
        if name != "nothing":
            screen.click(name)
    screen.submit()


@policy("click-tab")
def tab(goal, screen):
    screen.click(match(r"(Tab #\d+)", goal)[0], "tab")


@policy("click-tab-2")
def link_in_a_tab(goal, screen):
    for other in screen.all("tab")[1:]:
        if not screen.all("clickable", quoted(goal)[0]):
            screen.do("click", ref=other["ref"])
    screen.click(quoted(goal)[0], "clickable")


@policy("click-collapsible")
def collapsible(goal, screen):
    screen.click(role="tab")
    screen.click("Submit")


@policy("click-menu")
def menu(goal, screen):
    *path, leaf = goal.removeprefix("Select ").split(">")
    for name in path:
        screen.do("hover", ref=screen.all("menuitem", name)[0]["ref"])
    screen.click(leaf, "menuitem")


@policy("click-scroll-list", "choose-list")
def choose(goal, screen):
    (wanted,) = match(r"Select (.*) from the", goal)
    option = wanted.split(", ") if screen.all("listbox") else wanted
    screen.do("select", ref=screen.elements[0]["ref"], option=option)
    screen.submit()


@policy("click-color")
def colour(goal, screen):
    (name,) = match(r"the (\w+) colored", goal)
    screen.click({"lime": "lime green"}.get(name, name), index=-1)


def pick_date(screen, text, field):
    month, day, year = map(int, match(r"(\d+)/(\d+)/(\d+)", text))
    screen.click(role="textbox", index=field)
    months = list(calendar.month_name)
    while True:
        name, shown = match(rf"({'|'.join(months[1:])})\s+(\d{{4}})", screen.view)
        if (now := (int(shown), months.index(name))) == (year, month):
            return screen.click(str(day))
        screen.click("Prev" if now > (year, month) else "Next")


@policy("choose-date-easy")
def date(goal, screen):
    pick_date(screen, goal, 0)
    screen.click("Submit")


@policy("enter-text", "enter-date", "enter-password", "login-user")
def enter(goal, screen):
    texts = quoted(goal) or match(r"Enter (\S+)", goal)
    for index in range(len(screen.all("textbox"))):
        screen.type(texts[index % len(texts)], index)
    screen.submit()


@policy("focus-text")
def focus(goal, screen):
    screen.click(role="textbox")


@policy("login-user-popup")
def login_despite_popup(goal, screen):
    for field, text in zip(screen.all("textbox"), quoted(goal), strict=True):
        screen.do("type", ref=field["ref"], text=text)
        if screen.all("button", "Cancel"):
            screen.click("Cancel")
            screen.do("type", ref=field["ref"], text=text)
    screen.submit()


@policy("read-table")
def table(goal, screen):
    (key,) = match(r"value of (.*) into", goal)
    screen.type(match(rf"(?m)^{re.escape(key)} \| (.*)$", screen.view)[0])
    screen.submit()


@policy("scroll-text", "copy-paste")
def copy(goal, screen):
    values = [each["value"] for each in screen.all("textbox")]
    text = max(values, key=len)
    screen.type(text.split()[-1] if "last word" in goal else text, values.index(""))
    screen.submit()


@policy("search-engine")
def search(goal, screen):
    page, place = divmod(int(match(r"the (\d+)\w\w search", goal)[0]) - 1, 3)
    screen.type(quoted(goal)[0], role="searchbox")
    screen.click("Search", "button")
    if page:
        screen.click(str(page + 1))
    screen.click(role="link", index=place)


@policy("use-autocomplete")
def autocomplete(goal, screen):
    start, end, *_ = *quoted(goal), ""
    screen.type(start)
    screen.click_last(lambda name: name.startswith(start) and name.endswith(end) and name != "Submit")
    screen.click("Submit")


@policy("use-slider", "form-sequence")
def slider(goal, screen):
    wanted = int(match(r"Select (-?\d+)", goal)[0])
    screen.click(role="slider")
    if steps := wanted - int(match(r"(?m)^(-?\d+)$", screen.view)[0]):
        screen.do("press", key="ArrowRight" if steps > 0 else "ArrowLeft", times=abs(steps))
    if box := re.search(r"(\d)\w\w checkbox", goal):
        screen.click(role="checkbox", index=int(box[1]) - 1)
    screen.submit()


@policy("drag-items")
def sort(goal, screen):
    name, where = match(r"Drag (\S+) (.*)", goal)
    items = screen.all("draggable")
    at = [each["name"] for each in items].index(name)
    places = {"top": 0, "bottom": -1, "down by": at + 1, "up by": at - 1}
    fitting = [place for words, place in places.items() if words in where]
    place = fitting[0] if fitting else int(match(r"(\d)", where)[0]) - 1
    screen.do("drag", ref=items[at]["ref"], to=items[place]["ref"])


@policy("drag-box")
def box_into_box(goal, screen):
    screen.do("drag", ref=screen.all(name="s")[0]["ref"], to=screen.all(name="L")[0]["ref"])
    screen.submit()


@policy("highlight-text")
def highlight(goal, screen):
    lines = screen.view.replace(goal, "").splitlines()
    screen.do("find", text=" ".join(line for line in lines if line[:1].isalpha()))
    text = screen.all("text")[0]["ref"]
    screen.do("drag", ref=text, to=text)
    screen.submit()


@policy("simple-arithmetic")
def arithmetic(goal, screen):
    left, sign, right = match(r"(\d+) ([-+x]) (\d+) =", screen.view)
    left, right = int(left), int(right)
    screen.type(str({"+": left + right, "-": left - right, "x": left * right}[sign]))
    screen.submit()


def control_after(screen, words, name):
    """The first control of that name that follows those words, scrolling until both are in view."""
    while not (found := re.search(rf"(?s){words}.*?\[(\d+) clickable: {name}\]", screen.view)):
        if not screen.scroll_panel():
            raise LookupError(f"no {name} after {words}")
    return int(found[1])


@policy("email-inbox-delete")
def delete_email(goal, screen):
    (sender,) = match(r"email by (\S+)", goal)
    screen.do("click", ref=control_after(screen, f"clickable: {sender} ", "trash"))


@policy("social-media")
def social(goal, screen):
    (user,), (label,) = match(r"user (@\w+)", goal), quoted(goal)
    icon = label.lower() if label in ("Reply", "Retweet", "Like") else "more"
    screen.do("click", ref=control_after(screen, rf"{user} \d", icon))
    if icon == "more":
        screen.click_last(lambda name: label in name)


@policy("book-flight-nodelay")
def flight(goal, screen):
    *places, day = match(r"from: (.*) to: (.*) on (\S+)\.", goal)
    for index, place in enumerate(places):
        screen.type(place, index)
        screen.click_last(lambda name, place=place: place in name)
    pick_date(screen, day, 2)
    screen.click("Search")
    costs, duration = {}, 0
    while True:
        for hours, minutes, ref, price in re.findall(
            r"(\d+)h (\d+)m|\[(\d+) button: Book flight for \$(\d+)", screen.view
        ):
            if hours:
                duration = int(hours) * 60 + int(minutes)
            else:
                costs.setdefault(int(ref), int(price) if "cheapest" in goal else duration)
        if not screen.scroll_panel():
            break
    screen.do("click", ref=min(costs, key=costs.get, default=0))


@policy("hover-shape")
def hover(goal, screen):
    """The page never gives a reward, so this cannot be solved."""
    screen.do("hover", ref=int(match(r"\[(\d+) clickable: (?!black)", screen.view)[0]))


@policy("navigate-tree")
def tree(goal, screen):
    while not screen.all(name=quoted(goal)[0]):
        screen.click_last(lambda name: "expandable" in name)
    screen.click(quoted(goal)[0])
