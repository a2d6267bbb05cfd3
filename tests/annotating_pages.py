"""Using the annotation app's pages as a person does."""

from playwright.sync_api import expect

from alongside.annotate.store.listing import all_labels

expect.set_options(timeout=20_000)
LOOK = 450  # ms for which a person looks before they decide. A quicker key counts as a double press


def press(page, keys):
    page.bring_to_front()  # Firefox tells only the window in front about the focus
    for key in keys.split():
        page.keyboard.press(key)


def at_frame(page, frame):
    page.wait_for_selector(f'.frame[data-frame="{frame}"]')


def go_to(page, frame):
    page.get_by_label("Frame").focus()
    press(page, f"Control+a {' '.join(str(frame))} Enter")
    at_frame(page, frame)


def open_task(page, kind, item="kitchen"):
    page.evaluate("route => location.hash = route", f"#/label?kind={kind}&item={item}")
    page.wait_for_selector(f'.tabs a.here[href$="kind={kind}&item={item}"]')
    at_frame(page, 0)


def drag(page, start, end):
    """Between shares of the frame's width and height."""
    box = page.locator(".frame").bounding_box()
    for (x, y), act in ((start, page.mouse.down), (end, page.mouse.up)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        act()


def saved(page, project):
    expect(page.locator("#saving")).to_have_text("All saved")
    return [label["value"] for label in all_labels(project.database)]


def on_track(page, agent):
    page.wait_for_selector(f'aside:has(h2:has-text("Person {agent}")) #track:has-text("within")')


def decide(page, key):
    page.wait_for_timeout(LOOK)
    press(page, key)


def click(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
