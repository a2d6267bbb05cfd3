import pytest


@pytest.fixture
def open_page(browser):
    """Opens a file. The test fails if the page logs an error or asks for anything but itself."""
    context, problems = browser.new_context(offline=True), []

    def open_page(path, width=1300):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert problems == []
